// Test files share a process, so that packages load once. Each still gets its own copy of our modules.
import { vi } from "vitest";

vi.resetModules();
