import { readFragments, writeFragments } from "../../../src/formats/fragments.ts";
import { FULL_CARD, json } from "../../support/cards.ts";

const OLDER = [
  { id: "trim", label: "Trim", field_type: "recast", description: "Cut.", recast_gate: "Long?" },
  { id: "plot", label: "Plot", field_type: "direction_note", direction_note_timing: "pre_writer" },
];

export default {
  seeds: () =>
    [FULL_CARD, FULL_CARD.data.extensions.orb.fragments, { interactive: OLDER }].map(json),
  read: (bytes) => writeFragments(readFragments(bytes).fragments),
};
