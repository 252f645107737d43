// The little of node-postgres that Troupe uses. The package ships no types.
declare module "pg" {
  import type { EventEmitter } from "node:events";

  export interface PoolConfig {
    connectionString?: string;
    application_name?: string;
    connectionTimeoutMillis?: number;
    keepAlive?: boolean;
    keepAliveInitialDelayMillis?: number;
  }

  export class Pool extends EventEmitter {
    constructor(config: PoolConfig);
    query(sql: string, values?: readonly unknown[]): Promise<{ rows: unknown[] }>;
    end(): Promise<void>;
  }

  export class Client extends Pool {
    connect(): Promise<void>;
  }
}
