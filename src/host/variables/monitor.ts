import { z } from "zod";

export interface MonitorAddress {
  host: string;
  port: number;
}

const NOT_A_PORT = "must be a port number up to 65535, such as 9464.";

export const monitorVariables = {
  METRICS_PORT: z
    .string()
    .regex(/^\d{1,5}$/, NOT_A_PORT)
    .transform(Number)
    .pipe(z.int().max(65_535, NOT_A_PORT))
    .optional()
    .describe("The port that serves /health and /metrics. 0 picks a free one."),
  METRICS_HOST: z
    .union([z.ipv4(), z.ipv6()], "must be an IP address, such as 127.0.0.1.")
    .prefault("127.0.0.1")
    .describe("The IP address that METRICS_PORT listens on. 0.0.0.0 opens it to the network."),
};

export function addressFrom(
  values: z.output<z.ZodObject<typeof monitorVariables>>,
): MonitorAddress | undefined {
  const { METRICS_HOST: host, METRICS_PORT: port } = values;
  return port === undefined ? undefined : { host, port };
}
