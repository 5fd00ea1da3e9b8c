import 'reflect-metadata';

/** `countersign serve verifier` */
export async function start(): Promise<void> {
  // The bundler may run a chunk of Nest's decorators before a static import of what they need.
  const { serveVerifier } = await import('./serve-verifier');
  await serveVerifier();
}
