import { setTimeout as sleep } from "node:timers/promises";
import { styleText } from "node:util";

const paint = (style, text) => (process.stdout.isTTY ? styleText(style, text) : text);
const indented = (text) => text.replace(/^(?=.)/gm, "  ");

/** One channel and two people in it. It prints what they see as it changes. */
export class Room {
  #discord;
  #pace;
  #troupe;
  #printed = new Map();
  #timers = new Set();
  #skipped = 0;

  /** Real time, but able to skip the quiet that closes a round. */
  clock = {
    now: () => Date.now() + this.#skipped,
    after: (ms, action) => {
      const cancel = () => {
        clearTimeout(handle);
        this.#timers.delete(timer);
      };
      const fire = () => {
        cancel();
        action();
      };
      const timer = { at: this.clock.now() + ms, fire };
      const handle = setTimeout(fire, ms);
      this.#timers.add(timer);
      return cancel;
    },
  };

  constructor(discord, pace) {
    const guild = discord.addGuild("Demo");
    this.#discord = discord;
    this.#pace = pace;
    this.channel = guild.addChannel("ferry");
    this.ana = guild.addMember("Ana", { permissions: ["ManageGuild", "ManageChannels"] });
    this.ben = guild.addMember("Ben");
  }

  open(troupe) {
    this.#troupe = troupe;
  }

  /** Each line is a person and what they write, all in one round. */
  async say(...lines) {
    for (const [person, text] of lines) person.say(this.channel, text);
    await this.#settle();
    this.#skipped += 3000;
    for (const timer of [...this.#timers]) if (timer.at <= this.clock.now()) timer.fire();
    await this.#settle();
  }

  run(person, line, options) {
    return this.act(`${person.name} runs ${line}`, () => person.run(this.channel, line, options));
  }

  /** Presses the newest button with this label that the person can see. */
  press(person, label) {
    const message = this.visibleTo(person).find(({ buttons }) => buttons.includes(label));
    if (!message) throw new Error(`Nothing that ${person.name} can see offers "${label}".`);
    return this.act(`${person.name} presses ${label}`, () => person.press(message, label));
  }

  async act(caption, action) {
    console.log(paint("cyan", `\n> ${caption}`));
    const answer = await action();
    await this.#settle();
    return answer;
  }

  /** What a person can see, newest first. */
  visibleTo(person) {
    const all = [...this.channel.messages, ...person.inbox];
    return all.sort((a, b) => Number(BigInt(b.id) - BigInt(a.id)));
  }

  async #settle() {
    for (let seen = -1; seen !== this.#discord.sequence; ) {
      seen = this.#discord.sequence;
      await this.#discord.delivered();
      await this.#troupe.idle();
    }
    this.#discord.advance(5000);
    const all = new Set([...this.visibleTo(this.ana), ...this.visibleTo(this.ben)]);
    for (const message of [...all].sort((a, b) => Number(BigInt(a.id) - BigInt(b.id)))) {
      if (this.#printed.get(message) !== message.text) await this.#print(message);
    }
  }

  async #print(message) {
    const notes = [message.ephemeral && "private", this.#printed.has(message) && "edited"];
    const controls = [...message.buttons, ...message.selects.map((it) => `${it.placeholder} ▾`)];
    const aside = notes.flatMap((note) => (note ? ` (${note})` : [])).join("");
    this.#printed.set(message, message.text);
    console.log(
      `\n${paint("bold", message.name)}${paint("dim", aside)}\n${indented(message.text)}`,
    );
    for (const { name } of message.files) console.log(paint("dim", `  file: ${name}`));
    if (controls.length > 0) console.log(paint("dim", `  [${controls.join("] [")}]`));
    await sleep(400 * this.#pace);
  }
}
