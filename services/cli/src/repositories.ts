import type { Client } from '@countersign/client/client';
import type { Repository } from '@countersign/contracts/repository';
import { UsageError } from './errors';

export async function findRepository(client: Client, name: string): Promise<Repository> {
  const { repositories } = await client.call('list_repositories', {});
  const repository = repositories.find((each) => each.name === name);
  if (repository) return repository;
  throw new UsageError(`There is no repository ${name}. Register it with \`countersign repo add\`.`);
}
