const bytes = (text) => Buffer.byteLength(text);
const isText = (value) => typeof value === "string";
const isObject = (value) => typeof value === "object" && value !== null && !Array.isArray(value);
const broken = (rules) => Object.keys(rules).filter((rule) => !rules[rule]);

/** Parses objects as lists of members, which keeps the order of "2" and "1" and any repeats. */
function parseInOrder(text) {
  let count = 0;
  const numbered = text.replace(/"((?:[^"\\]|\\.)*)"(\s*:)?/g, (whole, key, colon) =>
    colon ? `"${count++}:${key}":` : whole,
  );
  return JSON.parse(numbered, (_, value) =>
    isObject(value)
      ? { members: Object.entries(value).map(([key, inner]) => [key.replace(/^\d+:/, ""), inner]) }
      : value,
  );
}

const fieldsOf = (value) => Object.fromEntries(value?.members ?? []);

function readQuestion(value) {
  const { type, instructions, criteria } = fieldsOf(value);
  const unsaid = type === "noul" ? Object.entries({ true: null, false: null }) : [];
  const pairs = Array.isArray(criteria) ? Object.entries(criteria) : (criteria?.members ?? unsaid);
  return { type, instructions, options: pairs.map(([name, meaning]) => ({ name, meaning })) };
}

function questionFaults({ type, instructions, options }, sent) {
  const { criteria } = sent ?? {};
  const names = options.map(({ name }) => name);
  const texts = options.flatMap(({ name, meaning }) => [type === "choice" ? name : "", meaning]);
  const described = options.every(({ meaning }) => isText(meaning));
  return broken({
    "a question has only type, instructions and criteria": Object.keys(sent ?? {}).every((key) =>
      ["type", "instructions", "criteria"].includes(key),
    ),
    "type must be noul, choice or score": ["noul", "choice", "score"].includes(type),
    "instructions must be given": isText(instructions) && instructions.trim() !== "",
    "yes/no criteria describe true and false, or are left out":
      type !== "noul" ||
      criteria === undefined ||
      (described && names.toSorted().join() === "false,true"),
    "a choice has 2 to 255 named options":
      type !== "choice" || (isObject(criteria) && names.length >= 2 && names.length <= 255),
    "option names must be distinct and not blank":
      new Set(names).size === names.length && names.every((name) => name.trim() !== ""),
    "a meaning is text or null": options.every(
      ({ meaning }) => meaning === null || isText(meaning),
    ),
    "a score lists 2 to 10 levels":
      type !== "score" ||
      (Array.isArray(criteria) && described && names.length >= 2 && names.length <= 10),
    "a question may not exceed 8 KiB": bytes([instructions, ...texts].join("")) <= 8192,
    "text must not hold half a surrogate pair": [instructions, ...texts].join(" ").isWellFormed(),
  });
}

/** A request as tests like to read it, with what a classifier or Troupe's own caps would refuse. */
export function readRequest(text) {
  const body = JSON.parse(text);
  const members = fieldsOf(parseInOrder(text)).questions?.members ?? [];
  const ids = members.map(([id]) => id);
  const questions = members.map(([, value]) => readQuestion(value));
  const situation = isText(body.state) ? body.state : "";
  const size = ids.reduce(
    (total, id) => total + bytes(JSON.stringify(body.questions[id])) + 64,
    bytes(situation),
  );
  const faults = [
    ...broken({
      "the body has model, state and questions, and no more":
        Object.keys(body).toSorted().join() === "model,questions,state",
      "state must be well-formed text": isText(body.state) && situation.isWellFormed(),
      "state may not exceed 16 KiB": bytes(situation) <= 16_384,
      "there must be 1 to 32 questions": ids.length >= 1 && ids.length <= 32,
      "question ids must be distinct": new Set(ids).size === ids.length,
      "a request may not exceed 64 KiB": size <= 65_536,
    }),
    ...questions.flatMap((question, place) => questionFaults(question, body.questions[ids[place]])),
  ];
  return { model: body.model, situation, ids, questions, faults };
}
