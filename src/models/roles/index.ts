import type { ModelRole } from "../../story/endpoints.ts";
import { agent } from "./agent.ts";
import { embedding } from "./embedding.ts";
import { judge } from "./judge.ts";
import type { Role } from "./role.ts";
import { writer } from "./writer.ts";

/** To add a role, declare it here. Its key is stored, so `MODEL_ROLES` must list it too. */
const declared = { writer, agent, judge, embedding } satisfies Record<ModelRole, unknown>;

export type ClientOf<Name extends ModelRole> = ReturnType<(typeof declared)[Name]["connect"]>;

export const ROLES: { [Name in ModelRole]: Role<ClientOf<Name>> } = declared;

/** Turns `A | B` into `A & B`. */
type Merged<Union> = (Union extends unknown ? (it: Union) => void : never) extends (
  it: infer All,
) => void
  ? All
  : never;

export const roleVariables: Merged<(typeof declared)[ModelRole]["variables"]> = Object.assign(
  {},
  ...Object.values(ROLES).map(({ variables }) => variables),
);
