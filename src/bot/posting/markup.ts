/** A stretch of formatting, with what a message must add when a cut falls inside it. */
export type MarkupSpan = {
  kind: "line" | "inline" | "code";
  start: number;
  end: number;
  reopen: string;
  close: string;
};

/** What acts only at the start of a line: quotes, headings, small text and lists. */
export const LINE_MARKUP = /^(?:>>> |> )?(?:#{1,3} |-# |[-*] )?/;

const UNBREAKABLE = [
  /\\[\\*_~|`<>#-]/, // an escape
  /<(?:[@#/]|a?:|t:)[^<>\n]{1,120}>/, // a mention, command, emoji or timestamp
  /\[[^[\]\n]{1,256}\]\(<?https?:\/\/[^\s()[\]]+\)/, // a masked link
  /<?https?:\/\/[!#-)+-;=?-_a-{}~]*[\w/=#)](?<!_)>?/, // a bare link
];
const TOKEN = new RegExp(
  [
    "(?<code>`{1,3})",
    String.raw`(?<line>(?<![^\n])(?:(?:>>> |> )(?:#{1,3} |-# )?|#{1,3} |-# ))`,
    String.raw`(?<run>\*+|_+|~~|\|\|)`,
    ...UNBREAKABLE.map(({ source }) => source),
  ].join("|"),
  "g",
);
const WORD = /[\p{L}\p{N}]/u;

/** Discord's formatting in one text: what is open at each place, and where no cut may fall. */
export class Markup {
  private readonly text: string;
  private readonly spans: MarkupSpan[] = [];
  private readonly unbreakable: Uint8Array;
  private readonly open: (readonly MarkupSpan[])[];
  /** Where each emphasis marker that still lacks its partner stands. */
  private readonly waiting = new Map<string, number>();
  private quotingRest = false;

  constructor(text: string) {
    this.text = text;
    this.unbreakable = new Uint8Array(text.length + 1);
    this.scan();
    this.open = spansByPlace(this.spans, text.length);
  }

  /** The spans that a cut here would fall inside, outermost first. */
  openAt(place: number): readonly MarkupSpan[] {
    return this.open[place] ?? [];
  }

  canCut(place: number): boolean {
    return this.unbreakable[place] === 0;
  }

  private scan(): void {
    const tokens = new RegExp(TOKEN);
    for (let match = tokens.exec(this.text); match; match = tokens.exec(this.text)) {
      const { code, line, run } = match.groups ?? {};
      this.keepWhole(match.index, tokens.lastIndex);
      if (code) tokens.lastIndex = this.code(code, match.index);
      else if (line) this.line(line, match.index);
      else if (run) this.emphasis(run, match.index);
    }
  }

  /** Returns where the code ends, since nothing inside it is markup. */
  private code(marker: string, start: number): number {
    const inner = start + marker.length;
    const closer = this.text.indexOf(marker, inner);
    if (marker !== "```") {
      if (closer === -1) return inner;
      const end = closer + marker.length;
      this.add({ kind: "code", start, end, reopen: marker, close: marker }, inner, closer);
      return end;
    }
    // A fence with no end is most likely still being written.
    const end = closer === -1 ? this.text.length : closer + marker.length;
    const language = /^[\w+#-]{1,20}(?=\n)/.exec(this.text.slice(inner, inner + 21))?.[0] ?? "";
    const span: MarkupSpan = {
      kind: "code",
      start,
      end,
      reopen: `\`\`\`${language}\n`,
      close: "\n```",
    };
    this.add(span, inner + language.length, closer === -1 ? end : closer);
    return end;
  }

  private line(marker: string, start: number): void {
    const lineEnd = this.text.indexOf("\n", start);
    for (const reopen of marker.match(/\S+ /g) ?? []) {
      if (this.quotingRest && reopen.startsWith(">")) continue;
      this.quotingRest ||= reopen === ">>> ";
      const end = reopen === ">>> " || lineEnd === -1 ? this.text.length : lineEnd;
      this.add({ kind: "line", start, end, reopen, close: "" }, start + marker.length, end);
    }
  }

  private emphasis(run: string, start: number): void {
    if (run.length > 3) return;
    const single = run.charAt(0);
    const before = this.text[start - 1] ?? " ";
    const after = this.text[start + run.length] ?? " ";
    const isStrict = single === "*" || single === "_";
    const canOpen = !isStrict || (/\S/.test(after) && !(single === "_" && WORD.test(before)));
    const canClose = !isStrict || (/\S/.test(before) && !(single === "_" && WORD.test(after)));

    // A run of three is two markers, of which the one opened last closes first.
    const opened = (marker: string) => this.waiting.get(marker) ?? -1;
    const markers = run.length === 3 ? [run.slice(1), single] : [run];
    let at = start;
    for (const marker of markers.sort((a, b) => opened(b) - opened(a))) {
      const opener = this.waiting.get(marker);
      if (canClose && opener !== undefined) {
        const end = at + marker.length;
        const span: MarkupSpan = {
          kind: "inline",
          start: opener,
          end,
          reopen: marker,
          close: marker,
        };
        this.add(span, opener + marker.length, at);
        this.waiting.delete(marker);
      } else if (canOpen) {
        this.waiting.set(marker, at);
      }
      at += marker.length;
    }
  }

  /** Each marker is tied to the nearest text inside it, so that no cut leaves a span empty. */
  private add(span: MarkupSpan, innerStart: number, innerEnd: number): void {
    const inner = this.text.slice(innerStart, innerEnd);
    this.keepWhole(span.start, innerEnd - inner.trimStart().length + 1);
    this.keepWhole(innerStart + inner.trimEnd().length - 1, span.end);
    this.spans.push(span);
  }

  private keepWhole(start: number, end: number): void {
    this.unbreakable.fill(1, start + 1, end);
  }
}

/** Spans of one marker never overlap, so only a handful are open at any place. */
function spansByPlace(spans: readonly MarkupSpan[], length: number): (readonly MarkupSpan[])[] {
  const edges = spans
    .flatMap((span) => [
      { span, place: span.start + 1, opens: true },
      { span, place: span.end, opens: false },
    ])
    .sort((a, b) => a.place - b.place);
  const byPlace: (readonly MarkupSpan[])[] = [];
  let open: readonly MarkupSpan[] = [];
  for (const { span, place, opens } of edges) {
    while (byPlace.length < Math.min(place, length)) byPlace.push(open);
    open = opens ? [...open, span] : open.filter((other) => other !== span);
  }
  return byPlace;
}
