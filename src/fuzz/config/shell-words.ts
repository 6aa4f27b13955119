/** Words as a shell would part them, with `--flag=value` as two. */
export function splitShellWords(line: string): string[] {
  const words = line.match(/(?:"[^"]*"|'[^']*'|\S)+/g) ?? [];
  return words.map((word) => word.replace(/"([^"]*)"|'([^']*)'/g, "$1$2")).flatMap(splitOption);
}

export function splitOption(word: string): string[] {
  return /^(--[\w-]+)=(.*)$/s.exec(word)?.slice(1) ?? [word];
}
