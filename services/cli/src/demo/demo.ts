export async function demo(_: object): Promise<void> {}
