import { z } from "zod";
import { chatRole } from "./chat.ts";
import { apiKeyVariable, defineRole, modelUrlVariable } from "./role.ts";

export const agent = defineRole({
  ...chatRole("Agent", "AGENT"),
  variables: {
    AGENT_URL: modelUrlVariable
      .optional()
      .describe("The Agent's endpoint, if it is not MODEL_URL. Needs AGENT_NAME."),
    AGENT_NAME: z
      .string()
      .optional()
      .describe(
        "A separate model for the Agent, which directs scenes. Without it, the Writer does.",
      ),
    AGENT_API_KEY: apiKeyVariable.describe(
      "The Agent's key. MODEL_API_KEY stands in only on the same origin as MODEL_URL.",
    ),
  },
  findProblems: ({ AGENT_URL, AGENT_NAME, AGENT_API_KEY }) =>
    !AGENT_NAME && (AGENT_URL || AGENT_API_KEY)
      ? ["AGENT_NAME is not set: AGENT_URL and AGENT_API_KEY need it to name the model."]
      : [],
  fromVariables: ({ AGENT_URL: url, AGENT_NAME: name, AGENT_API_KEY: apiKey }) =>
    name ? { url, name, apiKey } : undefined,
  inheritsFrom: ["writer"],
  fallsBackTo: "writer",
});
