// Keeps the addresses in a repository's own files from leading a verifier to another project's repositories.
import { hash } from 'node:crypto';
import type { Fence } from '@countersign/contracts/run';
import { folderOf, hostOf } from './addresses';

/** Git and its servers each read these in their own way, so nobody can say where such a path leads. */
const UNCLEAR = /[?#\\]|%(?!20)|(?:^|\/)\.\.(?:\/|$)/;

const pathOnServer = (address: string): string => address.replace(/^\w+:\/\/[^/]*|^[^:]*:/, '');

/** The place that an address names, and then each that holds it. All ways of writing one give the same. */
function placesOf(address: string): string[] {
  const host = hostOf(address)?.toLowerCase().replace(/\.$/, '');
  const path = host === undefined ? (folderOf(address) ?? address) : pathOnServer(address).toLowerCase();
  const parts = path
    .split('/')
    .map((part) => part.replace(/\.git$/, ''))
    .filter((part) => part !== '' && part !== '.');
  const root = host ?? '';
  return [root, ...parts.map((_, at) => [root, ...parts.slice(0, at + 1)].join('/'))].reverse();
}

const digestOf = (place: string): string => hash('sha256', place, 'base64url').slice(0, 12);

/** A whole server that was given to another project is not theirs alone, since it may have public repositories. */
export function fenceOf(own: string[], others: string[]): Fence {
  const digests = others.map(placesOf).flatMap(([place = '', above]) => (above === undefined ? [] : digestOf(place)));
  return { own: [...new Set(own)], others: [...new Set(digests)].sort() };
}

/** The nearest place that is some project's decides. One that is nobody's is open on a server, and closed on the disk. */
export function isInsideFence({ own, others }: Fence, address: string): boolean {
  const isFolder = hostOf(address) === undefined;
  if (isFolder ? (folderOf(address) ?? address).split('/').includes('..') : UNCLEAR.test(pathOnServer(address)))
    return own.includes(address);
  const owned = new Set(own.map((each) => placesOf(each)[0]));
  const nearest = placesOf(address).find((place) => owned.has(place) || others.includes(digestOf(place)));
  return nearest === undefined ? !isFolder : owned.has(nearest);
}
