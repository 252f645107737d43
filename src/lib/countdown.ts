/** Markup that Discord shows as "in 5 minutes". It rounds up, so that it never runs out early. */
export const countdownTo = (at: number): string => `<t:${Math.ceil(at / 1000)}:R>`;
