const HEADER = String.raw`(?:<\|im_start\|>|<\|start_header_id\|>|<start_of_turn>)`;
const SPECIAL = String.raw`<[|｜][^\s<>]{1,40}[|｜]>|</?s>|<[be]os>|<end_of_turn>|\[/INST\]`;

/** Only `/roll` makes one. Left open, it runs to the end of its line. */
const ROLL = String.raw`<roll>[^\n]*?(?:</roll>|(?=\n)|$)`;

const TOKEN = new RegExp(`${HEADER}(?:assistant|model)?|${SPECIAL}|${ROLL}`, "g");
const OTHER_TURN = new RegExp(
  String.raw`${HEADER}(?:user|system)|<[|｜](?:[Uu]ser|[Ss]ystem)[|｜]>|\[INST\]`,
);
const UNFINISHED = new RegExp(
  String.raw`(?:${HEADER}[a-z]{0,9}|<(?:[|｜][^\s<>]{0,41}|/?[a-z_]{0,13})|\[/?[A-Z]{0,4})$`,
);

/**
 * Removes what a server with the wrong chat template lets through. Once the model opens a turn
 * that is not its own, the reply has `ended`. Until then, half a token at the end is held back.
 */
export function dropTemplateTokens(
  raw: string,
  finished: boolean,
): { text: string; ended: boolean } {
  const end = raw.search(OTHER_TURN);
  const ended = end !== -1;
  const settled = ended ? raw.slice(0, end) : finished ? raw : raw.replace(UNFINISHED, "");
  return { text: settled.replace(TOKEN, ""), ended };
}
