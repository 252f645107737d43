import { PermissionsBitField } from "discord.js";
import { expect, test } from "vitest";
import { inviteLink, invitePermissions, permissionProblem } from "../../src/bot/permissions.ts";

const without = (missing, thread = false) =>
  permissionProblem(invitePermissions.remove(missing), { name: "tavern", thread });

test("the invite asks for just what is needed", () => {
  expect(inviteLink("42")).toBe(
    "https://discord.com/oauth2/authorize?client_id=42&scope=bot+applications.commands&permissions=2252109588319232",
  );
});

test.each([
  ["ViewChannel", false, true],
  ["ViewChannel", true, true],
  ["SendMessages", false, true],
  ["SendMessages", true, undefined],
  ["SendMessagesInThreads", false, undefined],
  ["SendMessagesInThreads", true, true],
  ["PinMessages", false, undefined],
  ["ManageWebhooks", false, false],
  ["EmbedLinks", false, false],
  ["AttachFiles", false, false],
  ["ReadMessageHistory", false, false],
])("without %s (thread: %s), blocking is %s", (permission, thread, blocking) => {
  expect(without(permission, thread)?.blocking).toBe(blocking);
});

test("an administrator lacks nothing", () => {
  const has = new PermissionsBitField("Administrator");
  expect(permissionProblem(has, { name: "tavern", thread: false })).toBeUndefined();
});

test("the sentence names what is missing, the cost and the remedy", () => {
  expect(without("ManageWebhooks").sentence).toBe(
    "Troupe lacks Manage Webhooks in #tavern, so replies go out under the bot's own name: allow it for the bot under Edit Channel > Permissions.",
  );
  expect(without(["SendMessagesInThreads", "EmbedLinks"], true).sentence).toBe(
    "Troupe lacks Send Messages in Threads and Embed Links in #tavern, so it cannot play there: allow them for the bot under Edit Channel > Permissions of the parent channel.",
  );
});
