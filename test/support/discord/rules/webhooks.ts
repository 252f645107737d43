import { z } from "zod";
import { filledText, parseBody, text } from "./fields.ts";
import { invalidField } from "./referee.ts";

const name = filledText(80).refine(
  (value) => !/clyde|discord/i.test(value),
  'Username cannot contain "clyde" or "discord".',
);

const username = name.refine(
  (value) => !/^(everyone|here)$|```/i.test(value.trim()),
  'Username cannot be "everyone" or "here", or contain "```".',
);

const settings = z.looseObject({
  name,
  avatar: z
    .string()
    .regex(/^data:image\/(png|jpe?g|gif|webp);base64,/, "Invalid image data.")
    .nullish(),
});

const absent = z.null("A webhook cannot send this.").optional();

const post = z.looseObject({
  username: username.nullish(),
  avatar_url: text(2048).nullish(),
  thread_name: filledText(100).nullish(),
  message_reference: absent,
});

function checkUnpublishedRules(discord, field, value) {
  if (value && discord.refusedNames.some((pattern) => value.search(pattern) !== -1)) {
    throw invalidField(field, `Username cannot be "${value}".`, { foreseeable: false });
  }
}

export function readWebhookSettings({ discord, body }) {
  const sent = parseBody(settings, body);
  checkUnpublishedRules(discord, "name", sent.name);
  return { name: sent.name, avatar: sent.avatar };
}

/** Checks the fields that only a webhook's post has. */
export function readWebhookPost(request) {
  const sent = parseBody(post, request.body);
  checkUnpublishedRules(request.discord, "username", sent.username);
  const problem = sent.avatar_url && avatarProblem(request.discord, sent.avatar_url);
  if (problem) request.flag("avatar", `avatar_url ${problem}`);
  return sent;
}

const LOCAL_HOST =
  /^(localhost|.*\.(localhost|local)|(0|10|127|192\.168|169\.254|172\.(1[6-9]|2\d|3[01]))(\.\d+)+|\[(::1?|f[cde].*)\])$/;

/** Discord takes the post and silently shows no picture. Our own origin stands for its CDN. */
function avatarProblem(discord, address) {
  if (!/^https?:/.test(address) || !URL.canParse(address)) return "is not an http or https URL";
  const url = new URL(address);
  if (url.origin === discord.origin) return discord.attachments.avatarProblem(url);
  if (url.hostname === "cdn.discordapp.com") return discord.emojis.avatarProblem(address);
  return LOCAL_HOST.test(url.hostname) ? "is an address that Discord cannot reach" : undefined;
}
