import { MessageFlags } from "discord.js";
import { fetch } from "undici";
import { describe, expect, test } from "vitest";
import { button, field, long, many, openBot, option, options, QUIET, row } from "./harness.ts";

const commands = [
  option("help", 1),
  { name: "Inspect", type: 3 },
  option("scene", 1, {
    default_member_permissions: "16",
    options: [
      option("start", 1, {
        options: [
          option("title", 3, { required: true, max_length: 20 }),
          option("character", 3, { autocomplete: true }),
          option("max-replies", 4, { min_value: 1, max_value: 5 }),
          option("stream", 3, { choices: [{ name: "Live", value: "live" }] }),
          option("fair", 5),
          option("owner", 6),
          option("gm", 8),
          option("file", 11),
        ],
      }),
    ],
  }),
];
const flags = MessageFlags.Ephemeral;
const form = (...components) => ({ custom_id: "form", title: "Form", components });
const nameField = field("Name", { type: 4, style: 1, max_length: 10 });

async function openHelp() {
  const bot = await openBot({ commands });
  const help = () => bot.ana.run(bot.channel, "/help");
  return { ...bot, help };
}

describe("commands", () => {
  test("a typed line arrives as typed options", async () => {
    const { guild, channel, ana, exchange } = await openBot({ commands });
    const gm = guild.addRole("GM");
    const ben = guild.addMember("Ben", { permissions: ["ManageGuild"], roles: [gm] });
    const line = "/scene start title:Act one: The Ferry max-replies:2 stream:Live fair:True gm:@GM";
    const extra = { owner: ana, file: { name: "card.json", data: "{}" } };

    const answer = await exchange(
      () => ben.run(channel, line, extra),
      async (it) => {
        expect(it.options.getSubcommand()).toBe("start");
        expect(it.options.data[0].options.map(({ value }) => value).slice(0, 5)).toEqual([
          "Act one: The Ferry",
          2,
          "live",
          true,
          gm.id,
        ]);
        expect(it.options.getMember("owner").displayName).toBe("Ana");
        expect(await (await fetch(it.options.getAttachment("file").url)).text()).toBe("{}");
        expect(it.memberPermissions.has("ManageGuild")).toBe(true);
        expect(it.member.roles.cache.has(gm.id)).toBe(true);
        expect(it.appPermissions.has("ManageWebhooks")).toBe(true);
        const { resource } = await it.reply({ content: "Begun.", withResponse: true });
        expect(resource.message.content).toBe("Begun.");
      },
    );
    expect(answer).toMatchObject({ text: "Begun.", ephemeral: false });
    expect(channel.transcript()).toEqual(["Troupe: Begun."]);
  });

  test("the client refuses lines that do not fit the declaration", async () => {
    const { channel, ana, discord } = await openBot({ commands });
    for (const [line, why] of [
      ["/dance", /No command/],
      ["/scene", /Unknown subcommand/],
      ["/scene start colour:red", /Unknown option/],
      ["/scene start", /"title" is required/],
      ["/scene start title:", /is empty/],
      [`/scene start title:${long(21)}`, /out of range/],
      ["/scene start title:A max-replies:6", /out of range/],
      ["/scene start title:A max-replies:1.5", /no valid number/],
      ["/scene start title:A stream:slow", /no choice/],
      ["/scene start title:A fair:maybe", /true or false/],
      ["/scene start title:A owner:Nobody", /no user/],
    ]) {
      await expect(ana.run(channel, line), line).rejects.toThrow(why);
    }
    await expect(ana.autocomplete(channel, "/scene start title:A")).rejects.toThrow(/Nothing/);
    expect(discord.interactions.size).toBe(0);
  });

  test("autocomplete focuses the last option, and is held to 25 choices", async () => {
    const { channel, ana, exchange, broke } = await openBot({ commands });
    const choices = await exchange(
      () => ana.autocomplete(channel, "/scene start character:Mi"),
      async (it) => {
        for (const bad of [
          many(26, () => ({ name: "a", value: "a" })),
          [{ name: long(101), value: "a" }],
          [{ name: "a", value: long(101) }],
          [{ name: "a", value: 1 }],
        ]) {
          await expect(it.respond(bad)).rejects.toMatchObject({ code: 50035 });
          broke(/50035/);
        }
        await it.respond([{ name: `${it.options.getFocused()}rel`, value: "1" }]);
      },
    );
    expect(choices).toEqual([{ name: "Mirel", value: "1" }]);
  });

  test("a message command carries its target", async () => {
    const { channel, ana, exchange } = await openBot({ commands });
    const message = ana.say(channel, "Look here.");
    const answer = await exchange(
      () => ana.runOnMessage(message, "Inspect"),
      (it) =>
        it.reply({ embeds: [{ title: "Seen", description: it.targetMessage.content }], flags }),
    );
    expect(answer.text).toBe("Seen\nLook here.");
  });

  test("a deferred ephemeral answer is filled in for one person alone", async () => {
    const { channel, guild, ana, help, receive } = await openHelp();
    const { interaction, answer: acknowledged } = await receive(help);
    await interaction.deferReply({ flags });
    const answer = await acknowledged;
    const done = answer.done().then(({ text }) => text);
    await interaction.followUp({ content: "Secret.", components: [row(button("More"))] });
    await interaction.followUp("Public.");

    expect(await done).toBe("Secret.");
    expect(ana.inbox).toEqual([answer.message]);
    expect(answer.followUps).toEqual(channel.messages);
    expect(channel.transcript()).toEqual(["Troupe: Public."]);
    await expect(guild.addMember("Ben").press(answer.message, "More")).rejects.toThrow(
      /cannot see/,
    );
  });
});

describe("components", () => {
  test("buttons and selects update the message they are on", async () => {
    const { channel, room, ana, exchange } = await openBot();
    const hook = await room.createWebhook({ name: "Troupe" });
    const next = button("next", { label: undefined, emoji: { name: "▶️" } });
    const select = {
      type: 3,
      custom_id: "s",
      placeholder: "Mood",
      options: options("Calm", "Grim"),
    };
    const components = [row(next, button("Off", { disabled: true })), row(select)];
    await hook.send({ content: "One", components });
    const [message] = channel.messages;
    expect(message.buttons).toEqual(["▶️", "Off"]);

    await exchange(
      () => ana.press(message, "▶️"),
      (it) => it.update(it.customId),
    );
    const answer = await exchange(
      () => ana.select(message, "Mood", "Grim"),
      (it) => it.deferUpdate().then(() => it.editReply(it.values[0])),
    );
    await exchange(
      () => ana.pressCustomId(message, "gone"),
      (it) => it.update(it.customId),
    );
    expect((await answer.done()).message).toBe(message);
    expect(message.revisions).toEqual(["One", "next", "grim", "gone"]);
    await expect(ana.press(message, "Off")).rejects.toThrow(/disabled/);
    await expect(ana.press(message, "Up")).rejects.toThrow(/No button/);
    await expect(ana.select(message, 0, "Merry")).rejects.toThrow(/No option/);
    await expect(ana.select(message, 0, "Calm", "Grim")).rejects.toThrow(/Pick 1 to 1/);
  });

  test("a modal keeps its prefills and takes every kind of field", async () => {
    const { help, exchange } = await openHelp();
    const { modal } = await exchange(help, (it) =>
      it.showModal(
        form(
          field("Name", { type: 4, style: 1, value: "Mirel", max_length: 10 }),
          field("Mood", { type: 3, options: options("Calm", "Grim") }),
          field("Side", { type: 21, options: options("Left", "Right") }),
          field("Muted", { type: 23 }),
          field("Card", { type: 19, required: false }),
        ),
      ),
    );
    expect(modal.fields[0]).toMatchObject({ label: "Name", value: "Mirel" });
    const card = { name: "card.png", data: Buffer.from([1]) };
    const values = { Mood: "Grim", Side: "Left", Muted: true, Card: card };
    await expect(modal.submit({})).rejects.toThrow(/"Mood" is required/);
    await expect(modal.submit({ ...values, Name: "" })).rejects.toThrow(/"Name" is required/);
    await expect(modal.submit({ ...values, Name: long(11) })).rejects.toThrow(/0 to 10/);
    await expect(modal.submit({ Age: "3" })).rejects.toThrow(/No field/);

    const answer = await exchange(
      () => modal.submit(values),
      (it) => {
        const { fields } = it;
        const got = [
          fields.getTextInputValue("name"),
          fields.getStringSelectValues("mood"),
          fields.getRadioGroup("side"),
          fields.getCheckbox("muted"),
          fields.getUploadedFiles("card").first().name,
        ];
        return it.reply(got.join(" "));
      },
    );
    expect(answer.text).toBe("Mirel grim left true card.png");
    await expect(modal.submit(values)).rejects.toThrow(/closed/);
  });
});

describe("rules", () => {
  const callback = (raw, { id, token }, type, data) =>
    raw("POST", `/interactions/${id}/${token}/callback`, { type, data });

  test.each([
    ["a long title", { ...form(nameField), title: long(46) }, /title/],
    ["no field", form(), /components/],
    ["six fields", form(...many(6, (n) => field(`F${n}`, { type: 23 }))), /components/],
    ["a long label", form(field(long(46), { type: 23 })), /label/],
    ["a long prefill", form(field("A", { type: 4, style: 2, value: long(4001) })), /value/],
    ["a repeated id", form(nameField, nameField), /duplicated/],
    ["a button", form(field("A", button("a"))), /type/],
    ["one radio option", form(field("A", { type: 21, options: options("A") })), /options/],
    ["a disabled select", form(field("A", { type: 5, disabled: true })), /disabled/],
  ])("a modal with %s is refused", async (_, data, why) => {
    const { help, receive, raw, broke } = await openHelp();
    const { interaction } = await receive(help);
    expect((await callback(raw, interaction, 9, data)).body.code).toBe(50035);
    broke(why);
    await interaction.reply("Sorry.");
  });

  test("a callback must suit its interaction, and come once", async () => {
    const { help, exchange, raw, broke } = await openHelp();
    const { modal } = await exchange(help, async (it) => {
      await callback(raw, it, 7, { content: "a", ...QUIET });
      await raw("POST", `/webhooks/${it.applicationId}/${it.token}`, { content: "a", ...QUIET });
      await it.showModal(form(nameField));
      await callback(raw, it, 5);
      broke(/UpdateMessage cannot answer/, /not acknowledged/, /40060.*twice/);
    });
    await exchange(
      () => modal.submit({ Name: "Odile" }),
      async (it) => {
        await callback(raw, it, 9, form(nameField));
        await callback(raw, it, 6);
        broke(/Modal cannot answer/, /DeferredMessageUpdate cannot answer/);
        await it.reply("Saved.");
      },
    );
  });

  test("an acknowledgement after three seconds is too late", async () => {
    const { discord, help, receive, broke } = await openHelp();
    const { interaction, answer } = await receive(help);
    discord.advance(3001);
    await expect(answer).rejects.toThrow(/did not answer/);
    await expect(interaction.reply("Late.")).rejects.toMatchObject({ code: 10062 });
    broke(/\/help was not acknowledged/);
  });

  test("a deferral must be filled in before the token expires", async () => {
    const { discord, help, receive, broke } = await openHelp();
    const { interaction, answer } = await receive(help);
    await interaction.deferReply();
    discord.advance(15 * 60_000 + 1);
    await expect((await answer).done()).rejects.toThrow(/never finished/);
    await expect(interaction.editReply("Late.")).rejects.toMatchObject({ code: 50027 });
    broke(/never filled in/, /has expired/);
  });

  test("a deferral in a channel that is then deleted is nobody's fault", async () => {
    const { discord, channel, help, exchange } = await openHelp();
    await exchange(help, (it) => it.deferReply());
    channel.delete();
    await expect(discord.close()).resolves.toBeUndefined();
  });

  test("a public deferral cannot turn ephemeral", async () => {
    const { help, exchange, broke } = await openHelp();
    await exchange(help, async (it) => {
      await it.deferReply();
      await expect(it.followUp({ content: "Secret.", flags })).rejects.toThrow(/ephemeral/);
      await it.deleteReply();
    });
    broke(/cannot become ephemeral/);
  });

  test("retrying an acknowledgement whose answer was lost is no violation", async () => {
    const { discord, help, exchange } = await openHelp();
    discord.failNext({ path: /callback/, status: 502, applied: true });
    const answer = await exchange(help, (it) =>
      expect(it.reply("Once.")).rejects.toMatchObject({ code: 40060 }),
    );
    expect(answer.text).toBe("Once.");
  });
});
