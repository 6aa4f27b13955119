// Loaded into the server under test. On SIGUSR2 it collects garbage and says what is left.
process.on("SIGUSR2", () => {
  globalThis.gc();
  // Buffers are freed a moment after the objects that held them.
  setTimeout(() => {
    globalThis.gc();
    console.error(`memory ${JSON.stringify(process.memoryUsage())}`);
  }, 100);
});
