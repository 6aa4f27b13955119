import type { DoctorCheck } from "../../report/doctor.js";

export type Observation = Omit<DoctorCheck, "subject">;

export const ok = (message: string): Observation => ({ status: "ok", message });
export const warning = (message: string): Observation => ({ status: "warning", message });
export const problem = (message: string): Observation => ({ status: "problem", message });
