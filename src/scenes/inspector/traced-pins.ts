import { type PromptPin, typedPinLine } from "../../pipeline/prompt/pins.ts";
import { unlessUnreadable } from "../../storage/records.ts";
import type { Store } from "../../storage/store.ts";
import type { TypedPin } from "../../story/memory/pins.ts";

// A trace names a typed pin and never copies it. The mark uses Troupe's own tag, which nobody's text can hold.

const MARK = /<troupe pin=(\d+)>/g;

const PIN_GONE = "[A pin stood here, which has since been removed.]";

/** The words of a typed pin that a prompt had, unless they have since been removed. */
export async function typedPinById(
  store: Store,
  sceneId: string,
  id: number,
): Promise<TypedPin | undefined> {
  const pin = (await store.pins.get(sceneId).catch(unlessUnreadable))?.pins.find(
    (it) => it.id === id,
  );
  return pin?.kind === "typed" && pin.text ? pin : undefined;
}

export function withPinsNamed(content: string, pins: readonly PromptPin[]): string {
  // Two pins may read alike, and one may start like another, so each takes one whole line.
  const left = pins
    .filter(({ noRoom }) => !noRoom)
    .map(({ pin }) => ({ id: pin.id, line: typedPinLine(pin) }));
  const named = content.split("\n").map((line) => {
    const index = left.findIndex((it) => it.line === line);
    return index === -1 ? line : `<troupe pin=${left.splice(index, 1)[0]?.id}>`;
  });
  return named.join("\n");
}

export async function withPinsPutBack(store: Store, sceneId: string, content: string) {
  const pins = new Map<string | undefined, TypedPin | undefined>();
  for (const [, id] of content.matchAll(MARK))
    pins.set(id, await typedPinById(store, sceneId, Number(id)));
  return {
    text: content.replace(MARK, (_, id: string) => {
      const pin = pins.get(id);
      return pin ? typedPinLine(pin) : PIN_GONE;
    }),
    pinRemoved: [...pins.values()].includes(undefined),
  };
}
