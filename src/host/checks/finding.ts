export interface Finding {
  level: "ok" | "warning" | "failure";
  /** Unless all is well, it names the remedy. It never holds a secret. */
  sentence: string;
}

export const ok = (sentence: string): Finding => ({ level: "ok", sentence });
export const warning = (sentence: string): Finding => ({ level: "warning", sentence });
export const failure = (sentence: string): Finding => ({ level: "failure", sentence });
