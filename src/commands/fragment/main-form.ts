import type { Form, FormAnswers, FormField } from "../../bot/interactions/forms.ts";
import { Refusal } from "../../lib/refusal.ts";
import { FRAGMENT_TYPES, type Fragment } from "../../story/fragments/fragment.ts";
import { newFragment } from "../../story/fragments/rules.ts";
import type { Call } from "../kit/call.ts";
import { readLongText } from "../kit/long-text.ts";
import { fieldNamed, formFields } from "./fields.ts";
import { type MainField, mainFieldsOf } from "./main-fields.ts";

// The one form that makes a working fragment. It also edits one, or a draft.

/** What a new fragment's form starts from. At a table, attempts are judged player by player. */
export function blankFragment(type: Fragment["type"], label = ""): Fragment {
  const fragment = newFragment(type, type, label);
  return fragment.type === "decision" ? { ...fragment, scope: "player" } : fragment;
}

const isRequired = ({ key, needed }: MainField, isNew: boolean) =>
  isNew && (needed || key === "label");

/** A form has no room for uploads, so the longest texts are given under More. */
export function mainForm(id: string, fragment: Fragment, isNew: boolean): Form {
  const fields = mainFieldsOf(fragment).flatMap<FormField>((field) =>
    field.kind === "choice"
      ? field
      : formFields(field)
          .slice(0, 1)
          .map((box) => ({ ...box, key: field.key, required: isRequired(field, isNew) })),
  );
  const { name } = FRAGMENT_TYPES[fragment.type];
  return { id, title: isNew ? `${name}: new fragment` : `${name}: edit`, fields };
}

/**
 * Reads the form's answers, and gives the change that they make to a fragment. A field that is as
 * it was changes nothing, so what the form cannot show is kept.
 */
export async function readMainForm(
  call: Call,
  { texts }: FormAnswers,
  shown: Fragment,
  isNew: boolean,
): Promise<(fragment: Fragment) => Fragment> {
  const fields = mainFieldsOf(shown);
  // Text for a field that the fragment has lost meanwhile must not be dropped in silence.
  for (const key of Object.keys(texts)) fieldNamed(fields, key);
  const answers: [key: string, value: string][] = [];
  for (const field of fields) {
    const text = texts[field.key] ?? field.value;
    const value =
      field.kind === "choice"
        ? text
        : await readLongText(call, { texts: { text }, files: {} }, field);
    if (!value && isRequired(field, isNew)) throw new Refusal(`${field.label}: must not be blank.`);
    if (value !== field.value) answers.push([field.key, value]);
  }
  return (fragment) =>
    answers.reduce((now, [key, value]) => fieldNamed(mainFieldsOf(now), key).set(value), fragment);
}
