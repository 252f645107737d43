#!/usr/bin/env node
import { createRequire } from "node:module";
import { readArguments, usage } from "./host/arguments.ts";
import { refuseIfUnbuilt } from "./host/unbuilt.ts";
import { Refusal } from "./lib/refusal.ts";

try {
  const request = readArguments(process.argv.slice(2));
  if (request === "help") {
    console.log(usage);
  } else if (request === "version") {
    console.log(createRequire(import.meta.url)("../package.json").version);
  } else if (typeof request === "object") {
    const { transfer } = await import("./host/transfer.ts").catch((error: unknown) => {
      refuseIfUnbuilt(error);
      throw error;
    });
    await transfer(request);
  } else {
    // Loaded late: discord.js alone would make --help slow.
    const { commands } = await import("./host/commands.ts");
    process.exitCode = (await commands[request]()) ? 0 : 1;
  }
} catch (error) {
  if (!(error instanceof Refusal)) throw error;
  console.error(error.message);
  process.exitCode = 1;
}

// A socket that is slow to close must not keep the process alive.
process.exit();
