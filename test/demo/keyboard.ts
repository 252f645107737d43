import { readFile } from "node:fs/promises";
import { basename } from "node:path";
import { createInterface } from "node:readline";

const HELP = `
Your turn. Type a message or a slash command (file:path uploads a file).
  :as Ben      change who you are      :press Label   press a button
  :quit        leave                   :pick Label    choose in a select`;

const upload = async (path) => ({ name: basename(path), data: await readFile(path) });

/** Lets whoever is at the terminal go on playing. */
export async function playOn(room) {
  const terminal = createInterface({ input: process.stdin, output: process.stdout });
  const lines = terminal[Symbol.asyncIterator]();
  let open = true;
  terminal.on("close", () => {
    open = false;
  });
  async function ask(prompt) {
    if (open) {
      terminal.setPrompt(prompt);
      terminal.prompt();
    }
    return (await lines.next()).value?.trim();
  }

  let me = room.ana;
  const offers = (label) => (select) => select.options?.some((it) => it.label === label);

  async function perform(line) {
    const [, verb, label] = /^:(\w+) +(.*)/.exec(line) ?? [];
    if (verb === "as") {
      me = /^b/i.test(label) ? room.ben : room.ana;
    } else if (verb === "press") {
      return room.press(me, label);
    } else if (verb === "pick") {
      const message = room.visibleTo(me).find(({ selects }) => selects.some(offers(label)));
      if (!message) throw new Error(`Nothing that ${me.name} can see offers "${label}".`);
      const index = message.selects.findIndex(offers(label));
      return room.act(`${me.name} picks ${label}`, () => me.select(message, index, label));
    } else if (/^\/[a-z]/.test(line)) {
      const [, command, path] = /^(.*?)(?: file:(.*))?$/.exec(line);
      const [, rest, name] = /^(.*?)(?: member:(.*))?$/.exec(command);
      return room.run(me, rest, {
        ...(path && { file: await upload(path) }),
        ...(name && { member: /^b/i.test(name) ? room.ben : room.ana }),
      });
    } else if (line.startsWith(":")) {
      console.log(HELP);
    } else if (line) {
      await room.say([me, line]);
    }
  }

  async function fillIn({ title, fields, submit }) {
    console.log(`\n${title} (Enter keeps what is there)`);
    const values = {};
    for (const { label, value } of fields) {
      const typed = await ask(`  ${label}${value ? ` [${String(value).slice(0, 40)}]` : ""}: `);
      if (typed) values[label] = /upload/.test(label) ? await upload(typed) : typed;
    }
    await room.act(`${me.name} submits the form`, () => submit(values));
  }

  console.log(HELP);
  for (;;) {
    const line = await ask(`\n${me.name}> `);
    if (line === undefined || line === ":quit") break;
    try {
      const answer = await perform(line);
      if (answer?.modal) await fillIn(answer.modal);
    } catch (error) {
      console.log(error.message);
    }
  }
  terminal.close();
}
