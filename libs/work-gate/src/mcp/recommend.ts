import type { McpNeeds, McpRecommendation } from '@countersign/contracts/work-gate/mcp-install';
import { contentWords } from '../text/meaning';
import { plain } from '../text/plain';
import { type Stance, stanceOn } from '../text/stance';
import { catalogue, type CatalogueServer, needs } from './catalogue';

/** One server can go by several names: "Postgres, not MySQL" still wants the one that serves both. */
function stanceOnServer(brief: string, { named }: CatalogueServer): Stance {
  const names = new Set(plain(brief).match(new RegExp(named, 'g')));
  const stances = [...names].map((name) => stanceOn(brief, new RegExp(String.raw`\b${name}\b`)));
  return stances.includes('wanted') ? 'wanted' : (stances[0] ?? 'absent');
}

export function recommendMcpServers({ brief = '' }: McpNeeds): McpRecommendation {
  if (contentWords(brief).size === 0) {
    return { servers: [], ruled_out: [], questions: ['What is the project, and which services does it use?'] };
  }
  const stances = new Map(catalogue.map((server) => [server, stanceOnServer(brief, server)]));
  const having = (stance: Stance): CatalogueServer[] => catalogue.filter((server) => stances.get(server) === stance);
  const wanted = having('wanted');
  const questions = Object.entries(needs).flatMap(([need, { named, otherProviders }]) => {
    const answered = wanted.some((server) => server.need === need) || stanceOn(brief, otherProviders) === 'wanted';
    // "No Supabase for the database" refuses the provider and keeps the need.
    const providerRefused = having('refused').some((server) => server.need === need);
    const stance = stanceOn(brief, named);
    if (answered || stance === 'absent' || (stance === 'refused' && !providerRefused)) return [];
    const options = having('absent').filter((server) => server.need === need);
    const known = options.map(({ id, purpose }) => `${id} (${purpose})`).join(', ') || 'no other';
    return `Which ${need} provider is meant? The catalogue has ${known}.`;
  });
  return {
    servers: wanted.map(({ id, package: name, version, purpose }) => ({ id, package: name, version, purpose })),
    ruled_out: having('refused').map(({ id }) => id),
    questions,
  };
}
