import { ButtonStyle, ComponentType as Type } from "discord.js";
import { z } from "zod";
import { allDifferent, between, filledText, snowflake, text } from "./fields.ts";

/** Every component in a layout, at any depth. */
export function flatten(components) {
  return components.flatMap((each) => [
    each,
    ...flatten([each.components, each.component].flat().filter(Boolean)),
  ]);
}

const component = (type, shape) => z.looseObject({ type: z.literal(type), ...shape });
const oneOf = (...schemas) => z.discriminatedUnion("type", schemas);
const customId = text(100).min(1);
const uniqueIds = [
  (components) => allDifferent(flatten(components).flatMap((each) => each.custom_id ?? [])),
  "Component custom id cannot be duplicated.",
];

const isEmoji = (name) =>
  /\p{Emoji_Presentation}|\p{Extended_Pictographic}|\u20e3/u.test(name) &&
  /\p{Emoji}/u.test(name) &&
  [...new Intl.Segmenter().segment(name)].length === 1;

const emoji = z
  .looseObject({ id: snowflake.nullish(), name: z.string().nullish() })
  .refine(({ id, name }) => id || isEmoji(name ?? ""), "Invalid emoji.");

const button = component(Type.Button, {
  style: between(1, 5),
  label: text(80).nullish(),
  emoji: emoji.nullish(),
  custom_id: customId.nullish(),
  url: text(512).nullish(),
})
  .refine((it) => it.label?.trim() || it.emoji, "A button needs a label or an emoji.")
  .refine(
    (it) => (it.style === ButtonStyle.Link ? it.url && !it.custom_id : it.custom_id && !it.url),
    "A link button needs a url alone, and any other a custom id alone.",
  );

const options = (min, max) =>
  z
    .array(
      z.looseObject({
        label: filledText(100),
        value: text(100).min(1),
        description: text(100).nullish(),
        emoji: emoji.nullish(),
      }),
    )
    .min(min)
    .max(max)
    .refine((all) => allDifferent(all.map(({ value }) => value)), "Option values must differ.");

const counted = (max) => ({
  custom_id: customId,
  min_values: between(0, max).nullish(),
  max_values: between(1, max).nullish(),
});

const selectShape = { ...counted(25), placeholder: text(150).nullish() };
const countsAgree = [
  (it) => (it.min_values ?? 1) <= (it.max_values ?? 1),
  "min_values exceeds max_values.",
];

const stringSelect = component(Type.StringSelect, { ...selectShape, options: options(1, 25) })
  .refine(...countsAgree)
  .refine((it) => (it.max_values ?? 1) <= it.options.length, "max_values exceeds the options.")
  .refine(
    (it) => it.options.filter((option) => option.default).length <= (it.max_values ?? 1),
    "More options are default than max_values allows.",
  );

const entitySelect = component(
  [Type.UserSelect, Type.RoleSelect, Type.MentionableSelect, Type.ChannelSelect],
  selectShape,
).refine(...countsAgree);

const row = component(Type.ActionRow, {
  components: z
    .array(oneOf(button, stringSelect, entitySelect))
    .min(1)
    .max(5)
    .refine(
      (all) => all.length === 1 || all.every(({ type }) => type === Type.Button),
      "A select fills its row.",
    ),
});

export const rows = z
  .array(row)
  .max(5)
  .refine(...uniqueIds);

const textDisplay = component(Type.TextDisplay, { content: filledText(4000) });

const textInput = component(Type.TextInput, {
  custom_id: customId,
  style: between(1, 2),
  label: z.null("A text input takes its label from the Label around it.").optional(),
  value: text(4000).nullish(),
  placeholder: text(100).nullish(),
  min_length: between(0, 4000).nullish(),
  max_length: between(1, 4000).nullish(),
})
  .refine((it) => (it.min_length ?? 0) <= (it.max_length ?? 4000), "min_length exceeds max_length.")
  .refine((it) => (it.value ?? "").length <= (it.max_length ?? 4000), "value exceeds max_length.");

const label = component(Type.Label, {
  label: filledText(45),
  description: text(100).nullish(),
  component: oneOf(
    textInput,
    stringSelect,
    entitySelect,
    component(Type.FileUpload, counted(10)),
    component(Type.RadioGroup, { custom_id: customId, options: options(2, 10) }),
    component(Type.CheckboxGroup, { ...counted(10), options: options(1, 10) }),
    component(Type.Checkbox, { custom_id: customId }),
  )
    .refine((it) => !it.disabled, "A modal cannot hold a disabled component.")
    .refine((it) => it.min_values !== 0 || it.required === false, "Required, yet min_values is 0."),
});

export const modal = z.looseObject({
  custom_id: customId,
  title: filledText(45),
  components: z
    .array(oneOf(label, textDisplay))
    .min(1)
    .max(5)
    .refine(...uniqueIds),
});
