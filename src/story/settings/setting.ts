import { z } from "zod";
import { oneLine } from "../../lib/text.ts";

/** What a setting's line may mention besides its own value. Text is already escaped. */
type RelatedSettings = { wait: number; timeLimit: number; language: string; agent: boolean };

interface Details<T> {
  default: T;
  /** What follows the value in `/scene show`. Without it, the description does. */
  explain?(value: T, related: RelatedSettings): string;
  /** False for a scene's setting that is shown elsewhere, and so needs no line of its own. */
  listed?: boolean;
}

type Choices<V = string> = { choices: readonly V[] };
type Range = { range: [min: number, max: number] };
type Length = {
  max: number;
  isLine?: boolean;
  /** Why a file's text is refused, if it is. */
  problemWith?(text: string): string | undefined;
};
type Kind =
  | { kind: "flag" }
  | ({ kind: "choice" } & Choices)
  | ({ kind: "integer" | "number" } & Range)
  | ({ kind: "text" } & Length);

export type Setting<T = unknown> = Kind & Details<T> & { description: string };
export type SettingsTable = Record<string, Setting>;

const declare = <T>(description: string, rest: Kind & Details<T>): Setting<T> => ({
  description,
  ...rest,
});

/** Unless told otherwise, a flag is off and a text is empty. */
export const setting = {
  flag: (description: string, details?: Partial<Details<boolean>>) =>
    declare(description, { kind: "flag", default: false, ...details }),
  choice: <const V extends string>(
    description: string,
    details: Choices<V> & Details<NoInfer<V>>,
  ) => declare<V>(description, { kind: "choice", ...details }),
  integer: (description: string, details: Range & Details<number>) =>
    declare(description, { kind: "integer", ...details }),
  number: (description: string, details: Range & Details<number>) =>
    declare(description, { kind: "number", ...details }),
  text: (description: string, details: Length & Partial<Details<string>>) =>
    declare(description, { kind: "text", default: "", ...details }),
};

/** A scene file is held to the bounds. A record is not, so that narrowing them leaves it readable. */
type Source = "record" | "file";

function valueSchema(it: Setting, source: Source): z.ZodType {
  if (it.kind === "flag") return z.boolean();
  if (it.kind === "choice") return z.enum(it.choices);
  if (source === "record") return it.kind === "text" ? z.string() : z.number();
  if (it.kind === "text") {
    const text = z
      .string()
      .max(it.max)
      .superRefine((given, context) => {
        const message = it.problemWith?.(given);
        if (message) context.addIssue({ code: "custom", message });
      });
    return it.isLine ? text.transform(oneLine) : text;
  }
  const [min, max] = it.range;
  return (it.kind === "integer" ? z.number().int() : z.number()).min(min).max(max);
}

export function settingsSchema<S extends SettingsTable>(table: S, source: Source) {
  type Shape = { [K in keyof S]: z.ZodDefault<z.ZodType<S[K]["default"]>> };
  const field = (it: Setting) => valueSchema(it, source).default(it.default);
  const fields = Object.entries(table).map(([key, it]) => [key, field(it)]);
  return z.object(Object.fromEntries(fields) as Shape);
}
