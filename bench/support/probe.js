// Loaded into a process under measurement, which then answers questions about itself.
process.on("message", () => {
  const { user, system } = process.cpuUsage();
  const peak = process.resourceUsage().maxRSS * 1024;
  process.send({ ...process.memoryUsage(), peak, cpuMs: (user + system) / 1000 });
});
