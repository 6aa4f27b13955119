import { count } from "../primitives/wording.js";

/** A `problem` stops some job; a `warning` may. The message of either ends with the next step. */
export type DoctorCheck = {
  subject: string;
  status: "ok" | "warning" | "problem";
  message: string;
};

export type Diagnosis = { version: string; healthy: boolean; checks: DoctorCheck[] };

export function renderDiagnosis({ version, checks }: Diagnosis): string {
  const width = Math.max(...checks.map(({ subject }) => subject.length));
  const total = (status: DoctorCheck["status"]): string =>
    count(checks.filter((check) => check.status === status).length, status);
  return [
    ...checks.map(({ subject, status, message }) => {
      return `${status.padEnd(7)}  ${subject.padEnd(width)}  ${message}`;
    }),
    "",
    `cupel ${version}: ${total("problem")}, ${total("warning")}.`,
  ].join("\n");
}
