import { z } from "zod";
import { parseBody } from "../rules/fields.ts";
import { invalidField, unforeseeable, violation } from "../rules/referee.ts";
import { route } from "../server/router.ts";
import { EMOJIS_PER_APPLICATION } from "../world/emojis.ts";

const IMAGE_LIMIT = 256 * 1024;
const IMAGE_SIGNATURE = /^(\x89PNG|\xFF\xD8\xFF|GIF8|RIFF|.{4}ftypavi)/s;

const newEmoji = z.looseObject({
  name: z.string().regex(/^\w{2,32}$/, "Must be 2 to 32 letters, digits or underscores."),
  image: z.string().regex(/^data:image\/(png|jpeg|gif|webp|avif);base64,/, "Invalid image data."),
});

function emojisOf({ discord, params }) {
  if (params.application !== discord.applicationId) {
    throw violation(10002, "that is not the bot's application id");
  }
  return discord.emojis;
}

const toJson = ({ discord }, { id, name }) => ({
  id,
  name,
  user: discord.botUser,
  roles: [],
  require_colons: true,
  managed: false,
  animated: false,
  available: true,
});

const list = (request) => ({ items: emojisOf(request).all.map((it) => toJson(request, it)) });

function create(request) {
  const emojis = emojisOf(request);
  const { name, image } = parseBody(newEmoji, request.body);
  const bytes = Buffer.from(image.slice(image.indexOf(",") + 1), "base64");
  if (bytes.length > IMAGE_LIMIT) throw invalidField("image", "Cannot be larger than 256 KiB.");
  if (!IMAGE_SIGNATURE.test(bytes.toString("latin1", 0, 12))) {
    throw invalidField("image", "Invalid image data.");
  }
  // Another process may have taken the name, or the last place, since the bot looked.
  if (emojis.all.some((it) => it.name === name)) {
    throw invalidField("name", "An emoji with that name already exists.", { foreseeable: false });
  }
  if (emojis.all.length >= EMOJIS_PER_APPLICATION) throw unforeseeable(30008);
  return toJson(request, emojis.add(name, bytes));
}

function find(request) {
  const emoji = emojisOf(request).withId(request.params.emoji);
  if (!emoji || emoji.knownDeleted) throw violation(10014, "there is no such emoji");
  if (emoji.deleted) throw unforeseeable(10014);
  return emoji;
}

const remove = (request) => emojisOf(request).remove(find(request), { byBot: true });

export const emojiRoutes = [
  route("GET /applications/:application/emojis", list),
  route("POST /applications/:application/emojis", create, { status: 201 }),
  route("GET /applications/:application/emojis/:emoji", (it) => toJson(it, find(it))),
  route("DELETE /applications/:application/emojis/:emoji", remove),
];
