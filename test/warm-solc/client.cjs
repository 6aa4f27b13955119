// `solc --standard-json`, answered by the compiler that `setup.ts` keeps loaded.
const connection = require("node:net").connect(process.argv[2]);
process.stdin.pipe(connection).pipe(process.stdout);
connection.on("close", () => {
  if (connection.bytesRead === 0) process.exitCode = 1;
});
