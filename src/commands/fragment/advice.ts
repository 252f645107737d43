import { listOf } from "../../lib/text.ts";
import { FRAGMENT_TYPES, type Fragment } from "../../story/fragments/fragment.ts";
import { fieldOf } from "../../story/fragments/rules.ts";
import { noJudge } from "../judge-advice.ts";
import type { Context } from "../kit/call.ts";

const SWITCHES = { agent: "the Agent", direction: "Direction", feedback: "feedback" };

/** Why a fragment that is on cannot act, and how to fix that. */
export function adviceFor(fragment: Fragment, context: Context): string | undefined {
  return adviceForAll([fragment], context)[0];
}

/** Each piece of advice for a list of fragments, once. */
export function adviceForAll(fragments: readonly Fragment[], context: Context): string[] {
  const on = fragments.filter(({ enabled }) => enabled);
  const switches = new Set(on.flatMap((fragment) => switchAdvice(fragment, context) ?? []));
  const running = on.filter((fragment) => !switchAdvice(fragment, context));
  return [...switches, ...judgeAdvice(running, context)];
}

/** What an author has yet to write before a fragment does anything useful. */
export function writingHint(fragment: Fragment): string {
  const { descriptionAsk, unwritten } = FRAGMENT_TYPES[fragment.type];
  const next =
    descriptionAsk && !fragment.description.trim()
      ? { field: "description", ask: descriptionAsk }
      : unwritten?.(fragment);
  if (!next) return "";
  return `Next: press **${fieldOf(fragment.type, next.field).label}**, and say ${next.ask}.`;
}

function judgeAdvice(fragments: readonly Fragment[], context: Context) {
  const { modelProvider, server, scene } = context;
  const effects = fragments.flatMap((it) => FRAGMENT_TYPES[it.type].withoutJudge?.(it) || []);
  if (effects.length === 0 || modelProvider.judgeSource(server, scene)) return [];
  return [noJudge(context, listOf([...new Set(effects)].sort()))];
}

function switchAdvice(fragment: Fragment, { server }: Context): string | undefined {
  const need = FRAGMENT_TYPES[fragment.type].needs(fragment);
  const off = need ? need.on.filter((name) => !server.settings[name]) : [];
  if (!need || off.length === 0) return undefined;
  const fix = `/server set ${off.map((name) => `${name}:true`).join(" ")}`;
  return `With ${listOf(off.map((name) => SWITCHES[name]))} off, ${need.otherwise}. A manager can change that with \`${fix}\`.`;
}
