// Tool schemas hold only shapes and bounds. What a key means is said in the last message, where a
// change does not invalidate the cache. Every list and text has a bound, or a small model writes on
// to the token cap.

type StringSchema = { type: "string"; maxLength: number; enum?: undefined };
type ChoiceSchema = { type: "string"; enum: readonly string[]; maxLength?: undefined };
type NumberSchema = { type: "number" };
type ListSchema = { type: "array"; items: Schema; minItems?: number; maxItems: number };

export type ObjectSchema = {
  type: "object";
  properties: Record<string, Schema>;
  required?: readonly string[];
};

export type Schema = StringSchema | ChoiceSchema | NumberSchema | ListSchema | ObjectSchema;

/** One argument of a tool. */
export interface Parameter {
  key: string;
  schema: Schema;
  required?: boolean;
  /** What the task tells the model to put in the argument. */
  text?: string;
  /** Its shape in a word or two, where the tool's standing task does not give it. */
  shape?: "number" | "list" | "list by player" | undefined;
  /** The label of the fragment that the argument is for, which names a call for it alone. */
  label?: string;
}

/** How the task names an argument. Only a fragment's is called required: the tool's own always are. */
export function argumentLabel({ key, shape, required, label }: Parameter): string {
  const marks = [shape, required && label !== undefined && "required"].filter(Boolean);
  return marks.length > 0 ? `${key} (${marks.join(", ")})` : key;
}

export const stringSchema = (maxLength: number): Schema => ({ type: "string", maxLength });

/** An empty `enum` is not valid JSON Schema, so a choice of no names takes only empty text. */
export const choiceSchema = (names: readonly string[]): Schema =>
  names.length > 0 ? { type: "string", enum: [...new Set(names)] } : stringSchema(0);

export const listSchema = (items: Schema, maxItems: number, minItems = 0): Schema => ({
  type: "array",
  items,
  ...(minItems > 0 && { minItems }),
  maxItems,
});

export const subsetSchema = (names: readonly string[]): Schema =>
  listSchema(choiceSchema(names), names.length);

export function objectSchema(parameters: readonly Parameter[]): ObjectSchema {
  const required = parameters.filter((it) => it.required).map(({ key }) => key);
  return {
    type: "object",
    properties: Object.fromEntries(parameters.map(({ key, schema }) => [key, schema])),
    ...(required.length > 0 && { required }),
  };
}

/** An object that needs all of its keys. */
export const recordSchema = (properties: Record<string, Schema>): ObjectSchema =>
  objectSchema(
    Object.entries(properties).map(([key, schema]) => ({ key, schema, required: true })),
  );
