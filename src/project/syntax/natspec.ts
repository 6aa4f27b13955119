import {
  type CompileJob,
  type Compiler,
  type Work,
  withoutCodeSettings,
} from "../compiler/compiler.js";

/** solc's two documentation outputs. Artifacts hold them too, so their shape is not trusted. */
export type NatSpec = { userdoc?: unknown; devdoc?: unknown };

/** A contract's comments, inherited ones included. No code is generated. */
export function readNatSpec(
  compiler: Compiler,
  job: CompileJob,
  { path, name }: { path: string; name: string },
  work: Work,
): Promise<NatSpec> {
  const plain = withoutCodeSettings(job);
  return compiler.cached(plain, ["natspec", path, name], work, async () => {
    work.progress?.(`Reading the comments of ${name} with solc ${job.version}`);
    const selection = { [path]: { [name]: ["userdoc", "devdoc"] } };
    const output = await compiler.compile(plain, selection, work);
    const { userdoc, devdoc } = output.contracts?.[path]?.[name] ?? {};
    return { userdoc, devdoc };
  });
}
