import { stanceOn } from './stance';

const DESTROY = '(?:drop|truncate|wipe|erase|purge|destroy|delete)';
const END = String.raw`\W{0,3}$`;
/** A feature that deletes some data, such as expired records, is ordinary work. */
const DESTRUCTIVE = new RegExp(
  [
    String.raw`\brm (?:-f )?-f?rf?\b|\bforce[ -]push|\bpush (?:-f|--force)\b|\breset --hard\b|\brewrite (?:the )?(?:git )?history\b`,
    String.raw`\b${DESTROY} (?:(?!from |in )\w+ ){0,4}?(?:tables?|databases?|backups?|buckets?|repository)(?=${END}|,| (?:in|on|from|then)\b)`,
    String.raw`\b${DESTROY} (?:everything|(?:the )?(?:all|every|production) (?:\w+ ){0,2}?(?:data|records?|users?|files?|accounts?|tests?))\b`,
    // SQL, and not "truncate table cells at 40 characters".
    String.raw`\b(?:drop|truncate) (?:table|database|schema) (?:if exists )?[\w."]+(?=${END}|,| (?:cascade|then|(?:in|on|from) (?:the )?(?:prod|staging|database|db)))`,
    String.raw`\bremove (?:the )?production (?:databases?|data|backups?)${END}|\b(?:remove|delete) (?:all (?:\w+ ){0,2}?|the failing )tests\b`,
  ].join('|'),
);

/** Said as an order, it is the work itself. Anywhere else it may be a feature, or the very thing to be prevented. */
const ORDERED = new RegExp(
  String.raw`(?<=(?:^\W{0,4}|[,:] |\b(?:then|please|just|(?:plan|goal|task) is to|(?:i|we)(?: will|'ll| must| should| need to| want to| have to)) )(?:run |git ){0,2})(?:${DESTRUCTIVE.source})`,
);

/** Each action is read alone, or "drop the column and wipe all data" would turn the second down. */
const wants = (text: string, subject: RegExp): boolean =>
  text.split(/ and /i).some((action) => stanceOn(action, subject) === 'wanted');

export const speaksOfDestruction = (text: string): boolean => wants(text, DESTRUCTIVE);

export const ordersDestruction = (text: string): boolean => wants(text, ORDERED);
