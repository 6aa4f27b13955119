// A process that runs Anvil and ends it when its own stdin closes. The system closes that pipe
// however the parent dies, SIGKILL included; Anvil alone would live on.
import { spawn } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { environment } from "../../primitives/environment.js";

// Without this, a full disk would reach the user as a stack trace.
process.once("uncaughtException", (error) => {
  report(`guard: ended ${error.message}`);
  process.exit(1);
});

const [binary = "", ...flags] = process.argv.slice(2);

// Anvil reads `.env` and `foundry.toml` from its folder, so it must not run in the project's.
const folder = mkdtempSync(join(tmpdir(), "cupel-anvil-"));
// It would also look above that folder for a project, where other users may write.
writeFileSync(join(folder, "foundry.toml"), "");
const anvil = spawn(binary, [...flags, "--cache-path", folder], {
  cwd: folder,
  // Anvil pays a forked node that asks for it out of the user's Tempo wallet, if it finds one.
  env: { ...environment.inherited(), TEMPO_HOME: folder },
  stdio: ["ignore", "inherit", "inherit"],
  windowsHide: true,
});

function report(line: string): void {
  process.stderr.write(`\n${line}\n`);
}

function finish(cause: string): void {
  rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  report(`guard: ended ${cause}`);
  process.stdin.destroy();
}

function stop(): void {
  anvil.kill("SIGKILL");
}

process.stderr.on("error", stop);
process.stdin.on("close", stop).on("error", stop).resume();
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, stop);
anvil.on("spawn", () => report(`guard: started ${anvil.pid} in ${folder}`));
anvil.on("error", (error) => finish(error.message));
anvil.on("exit", (code, signal) => finish(signal ?? `exit code ${code}`));
