export function onStop(stop: () => void): void {
  // Use `on`, not `once`: `signal-exit` and the lock end the process themselves when they find no other listener.
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, stop);
}
