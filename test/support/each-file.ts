// Test files share a process, so that packages and the build load once. Each gets its own copy of
// the support modules, which clean up after it.
import { afterAll, vi } from "vitest";

vi.resetModules();
afterAll(() => void vi.unstubAllEnvs());
