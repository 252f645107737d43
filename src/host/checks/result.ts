export interface CheckResult {
  level: "ok" | "warning" | "failure";
  /** Names the remedy for a warning or failure, and never holds a secret. */
  sentence: string;
}

export const ok = (sentence: string): CheckResult => ({ level: "ok", sentence });
export const warning = (sentence: string): CheckResult => ({ level: "warning", sentence });
export const failure = (sentence: string): CheckResult => ({ level: "failure", sentence });
