import { rollFormula, seededDice } from "./dice.ts";
import {
  applyNotesAndTrim,
  isText,
  type Macro,
  macroOptionsOf,
  parseTemplate,
  type TemplatePiece,
} from "./macro-syntax.ts";

export type MacroScope = {
  /** By lower-case name. A macro with an argument is looked up whole: `recent_history::10`. */
  values: Readonly<Record<string, string | undefined>>;
  /** Every value has been expanded already, so none is read as a template. */
  final?: boolean;
  /** Under one seed, the nth use of a roll or pick comes out the same in every template. */
  seed: string;
  now: Date;
};

/** The values that an author wrote. Every other one may be a player's, and is only ever text. */
const AUTHORED = new Set(["description", "personality", "original"]);
const DEPTH_LIMIT = 16;
/** Repeats of longer values count toward `REPEAT_ALLOWANCE`, so that a template cannot explode. */
const SHORT_VALUE = 256;
const REPEAT_ALLOWANCE = 100_000;

const WEEKDAYS = ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"];
const pad = (number: number) => String(number).padStart(2, "0");
const time = (now: Date) => `${pad(now.getHours())}:${pad(now.getMinutes())}`;
const date = (now: Date) => `${now.getFullYear()}-${pad(now.getMonth() + 1)}-${pad(now.getDate())}`;

const BUILT_IN = new Map<string, (now: Date) => string | undefined>([
  ["time", time],
  ["isotime", time],
  ["date", date],
  ["isodate", date],
  ["weekday", (now) => WEEKDAYS[now.getDay()]],
  ["newline", () => "\n"],
  ["noop", () => ""],
]);

/**
 * Expands Orb's and SillyTavern's macros in authored text. A macro stays as written when it is
 * unknown, has no value, refers to itself, or would repeat long values past the allowance.
 */
export function expandMacros(template: string, scope: MacroScope): string {
  return new Expansion(template, new Values(scope)).text();
}

/** What names stand for during one expansion. Each authored value is expanded at most once. */
class Values {
  readonly scope: MacroScope;
  readonly #resolved = new Map<string, string | undefined>();
  #allowance = REPEAT_ALLOWANCE;

  constructor(scope: MacroScope) {
    this.scope = scope;
  }

  insert(name: string): string | undefined {
    if (this.#resolved.has(name)) return this.#repeat(this.#resolved.get(name));
    const value = Object.hasOwn(this.scope.values, name) ? this.scope.values[name] : undefined;
    if (value === undefined) return BUILT_IN.get(name)?.(this.scope.now);
    // A name has no value while it is being expanded, which ends a cycle of references.
    this.#resolved.set(name, undefined);
    const text =
      AUTHORED.has(name) && !this.scope.final ? new Expansion(value, this).text() : value;
    this.#resolved.set(name, text);
    return text;
  }

  #repeat(value: string | undefined): string | undefined {
    if (value === undefined || value.length <= SHORT_VALUE) return value;
    if (value.length > this.#allowance) return undefined;
    this.#allowance -= value.length;
    return value;
  }
}

/** The expansion of one template. Its output is never parsed again, so values cannot act as macros. */
class Expansion {
  readonly #uses = new Map<string, number>();
  readonly #template: string;
  readonly #values: Values;

  constructor(template: string, values: Values) {
    this.#template = template;
    this.#values = values;
  }

  text(): string {
    return this.#render(parseTemplate(this.#template), 0);
  }

  #render(pieces: readonly TemplatePiece[], depth: number): string {
    const rendered = applyNotesAndTrim(pieces).map((piece) => {
      if (isText(piece)) return piece;
      if (piece.kind === "verbatim" || depth >= DEPTH_LIMIT) return piece.source;
      return this.#evaluate(piece, depth + 1) ?? this.#asWritten(piece, depth + 1);
    });
    return rendered.join("");
  }

  #asWritten({ source, body }: Macro, depth: number): string {
    return body.every(isText) ? source : `{{${this.#render(body, depth)}}}`;
  }

  #evaluate(macro: Macro, depth: number): string | undefined {
    switch (macro.separator && macro.name) {
      case "comment":
      case "hidden_key":
        return "";
      case "reverse":
        return [...this.#render(macro.argument, depth)].reverse().join("");
      case "random":
      case "pick":
        return this.#pick(macro, depth);
      case "roll":
        return this.#roll(macro);
      default:
        return this.#values.insert(plainText(macro.body).trim().toLowerCase());
    }
  }

  #pick(macro: Macro, depth: number): string {
    const options = macroOptionsOf(macro);
    const text = this.#render(
      options[Math.floor(this.#dice(macro)() * options.length)] ?? [],
      depth,
    );
    return macro.separator === "::" ? text : text.trim();
  }

  #roll(macro: Macro): string | undefined {
    const total = rollFormula(plainText(macro.argument), this.#dice(macro));
    if (total !== undefined) return String(total);
    // A bad formula stays as written in Orb's `roll::`, and becomes empty in SillyTavern's `roll:`.
    return macro.separator === "::" ? undefined : "";
  }

  #dice({ source }: Macro): () => number {
    const use = this.#uses.get(source) ?? 0;
    this.#uses.set(source, use + 1);
    return seededDice(JSON.stringify([this.#values.scope.seed, source, use]));
  }
}

/** Names and formulas are the author's own text: one built from other macros reads as empty. */
function plainText(pieces: readonly TemplatePiece[]): string {
  return pieces.every(isText) ? pieces.join("") : "";
}
