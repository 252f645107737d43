import { z } from "zod";

export const COOLDOWN_LIMIT = 50;

export const commonShape = {
  id: z.string(),
  label: z.string(),
  /** What the model is told: when to choose a mood, what to record, how to edit. */
  description: z.string().default(""),
  enabled: z.boolean().default(true),
  /** How many completed exchanges the fragment is skipped for after it acts. */
  cooldown: z.number().default(0),
  /** Keys of an imported fragment that Troupe does not act on, kept for export. */
  unread: z.record(z.string(), z.unknown()).default({}),
};

/** `injectionLabel` is the fragment's heading in prompts. If empty, the label is used. */
export const interactiveShape = { ...commonShape, injectionLabel: z.string().default("") };

export const tableShape = {
  scope: z.enum(["scene", "player"]).default("scene"),
  visibility: z.enum(["owner", "table"]).default("owner"),
};

/** Each value of a setting, as authors see it. */
export type FieldChoices<V extends string> = Record<V, readonly [name: string, hint: string]>;

interface BaseField<Kind> {
  kind: Kind;
  label: string;
  fileKey: string;
  /** Every key that an import accepts, in order of precedence, if there are several. */
  spellings?: readonly [string, ...string[]];
  /** A value that exports leave out, so that files without Troupe's own keys stay without them. */
  omitted?: string | null;
}

/** A `count` is a whole number from 0. A `share` is from 0 to 1, or null. A `number` may be null too. */
export interface TypedField<Kind = "line" | "text" | "count" | "share" | "number">
  extends BaseField<Kind> {
  hint: string;
  /** The largest count, or the longest text that the editor takes. Imported text may be longer. */
  max: number;
}

export interface ChoiceField<F, V extends string = string, Kind = "choice" | "flag">
  extends BaseField<Kind> {
  choices: FieldChoices<V>;
  /** For a field that may be absent: what it then counts as. Files leave it out too. */
  implied?(fragment: F): V;
  /** Narrows the choices, where they depend on another field. */
  offered?(fragment: F): readonly V[];
  /** Makes the change, where other fields must change along with this one. */
  set?(fragment: F, value: V): F;
}

export type FragmentField<F> = TypedField | ChoiceField<F> | BaseField<"outcomes">;

/** The field that holds a value of type `V`. Any other type of value needs a new kind of field. */
type FieldFor<F, V> = [V] extends [boolean]
  ? ChoiceField<F, "true" | "false", "flag">
  : [V] extends [number | null]
    ? TypedField<null extends V ? "share" | "number" : "count">
    : string extends V
      ? TypedField<"line" | "text">
      : [V] extends [string]
        ? ChoiceField<F, V, "choice">
        : [V] extends [{ meaning: string }[]]
          ? BaseField<"outcomes">
          : never;

export const typedField = <Kind extends TypedField["kind"]>(
  kind: Kind,
  label: string,
  fileKey: string,
  max: number,
  hint: string,
): TypedField<Kind> => ({ kind, label, fileKey, max, hint });

export const choiceField = <V extends string>(
  label: string,
  fileKey: string,
  choices: FieldChoices<V>,
) => ({ kind: "choice", label, fileKey, choices }) as const;

export const REQUIRED_FIELD = {
  ...choiceField("Required", "required", {
    true: ["Yes", "The model is told to fill it in every time"],
    false: ["No", "The model may leave it out"],
  }),
  kind: "flag",
} as const;

const scope = choiceField("Scope", "scope", {
  scene: ["The scene", "One for the whole table"],
  player: ["Each player", "Every player has their own"],
});
const visibility = choiceField("Seen by", "visibility", {
  owner: ["The owner", "Only in the Inspector"],
  table: ["The table", "Shown in the channel. A decision's guidance never is"],
});
export const TABLE_FIELDS = {
  scope: { ...scope, omitted: "scene" },
  visibility: { ...visibility, omitted: "owner" },
};

/** A field and what is wrong with it, if anything: Markdown that reads on from the field's label. */
export type FieldCheck = [field: string, problem: string | false | undefined];

export interface FragmentType<F> {
  name: string;
  purpose: string;
  descriptionHint: string;
  /** Completes "press Description, and say…". Leave it out if the description may stay empty. */
  descriptionAsk?: string;
  /** The type's own fields, in the order that a file has them. */
  fields: {
    [K in Exclude<keyof F, keyof typeof interactiveShape | "type">]-?: FieldFor<
      F,
      Exclude<F[K], undefined>
    >;
  };
  /** What a new fragment has in the fields that the schema gives no default. */
  initial?: Partial<F>;
  /** The fields that the editor shows below the description. By default all, and the cooldown. */
  shown?(fragment: F): ((keyof F & string) | false)[];
  /** Rules beyond the range of each count. */
  checks?(fragment: F): FieldCheck[];
  /** What an import says about a setting that has no effect. */
  importRemark?(fragment: F): string | false;
  /** What an author has yet to write after the description, as in "press `field`, and say `ask`". */
  unwritten?(fragment: F): { field: keyof F & string; ask: string } | false;
  /** The server's switches that must be on, and what happens while one of them is off. */
  needs(fragment: F): { on: ("agent" | "direction" | "feedback")[]; otherwise: string } | false;
  /** What happens to the fragment in a scene that has no Judge. */
  withoutJudge?(fragment: F): string | false;
}

/** The schema's `type` is also its `field_type` in files. */
export const defineFragmentType = <S extends z.ZodType<{ type: string }>>(
  schema: S,
  declaration: FragmentType<z.output<S>>,
) => ({ ...declaration, schema });
