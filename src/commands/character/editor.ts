import { bold } from "../../bot/markdown.ts";
import { PICTURE_FILE_LIMIT, readPortrait } from "../../formats/portrait.ts";
import { Refusal } from "../../lib/refusal.ts";
import { editCharacter } from "../../servers/library/characters.ts";
import { asNarrator } from "../../story/card.ts";
import { confirm } from "../kit/confirm.ts";
import { longTextFields, readLongText } from "../kit/long-text.ts";
import { cardField, withCardField } from "./fields.ts";
import { cardAction, cardActionId, characterAt } from "./ids.ts";
import { characterScreen } from "./screen.ts";

export const cardEditorActions = [
  characterScreen,

  cardAction("openField", async (call, { args, picked }) => {
    const { id, card } = await characterAt(call, args);
    const field = cardField(picked);
    const fields = longTextFields({ ...field, value: card[field.key] });
    const title = card.name;
    await call.answer.ask({ id: cardActionId("saveField", id, field.key), title, fields });
  }),

  cardAction("saveField", async (call, input) => {
    const field = cardField(input.args[1] ?? "");
    const { id, card } = await characterAt(call, input.args);
    const text = await readLongText(call, input, { ...field, value: card[field.key] });
    await editCharacter(call, id, (now) => withCardField(now, field, text));
    await characterScreen.open(call, [id], `${bold(field.label)} is saved.`);
  }),

  cardAction("setNarrator", async (call, { args: [id = "", wanted] }) => {
    await editCharacter(call, id, (card) => asNarrator(card, wanted === "on"));
    await characterScreen.open(call, [id], "Saved.");
  }),

  cardAction("openPicture", async (call, { args }) => {
    const { id, card } = await characterAt(call, args);
    const hint = "PNG, JPEG, WebP, GIF or AVIF. The avatar is a square from its top.";
    await call.answer.ask({
      id: cardActionId("savePicture", id),
      title: card.name,
      fields: [{ key: "file", kind: "file", label: "Picture", hint, required: true }],
    });
  }),

  cardAction("savePicture", async (call, { args: [id = ""], files: { file } }) => {
    if (!file) throw new Refusal("Picture: choose a file to upload.");
    const picture = await readPortrait(await call.download(file, PICTURE_FILE_LIMIT));
    await editCharacter(call, id, (card) => card, picture);
    await characterScreen.open(call, [id], "Picture saved. Their next reply shows it.");
  }),

  cardAction("askRemovePicture", async (call, { args }) => {
    const { id, card } = await characterAt(call, args);
    const question = `Remove ${bold(card.name)}'s picture?`;
    await confirm(call, question, "Remove", cardActionId("removePicture", id));
  }),

  cardAction("removePicture", async (call, { args: [id = ""] }) => {
    await editCharacter(call, id, (card) => ({ ...card, portrait: "" }));
    await characterScreen.open(call, [id], "Picture removed.");
  }),
];
