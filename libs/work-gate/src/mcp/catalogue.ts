export interface CatalogueServer {
  id: string;
  purpose: string;
  package: string;
  version: string;
  args: string[];
  /** The variables that it reads its credentials from. */
  variables: string[];
  /** How a lower-case brief names it. */
  named: RegExp;
  /** The need that it is one answer to. */
  need?: keyof typeof needs;
}

/** Needs that several providers meet, so that a brief must say which. */
export const needs = {
  database: {
    named: /\b(?:databases?|db)\b/,
    otherProviders: /\b(?:firestore|firebase|dynamodb|oracle|redis|cassandra)\b/,
  },
  payments: {
    named: /\b(?:payments?|billing|subscriptions)\b/,
    otherProviders: /\b(?:paypal|adyen|paddle|braintree|mollie)\b/,
  },
  hosting: { named: /\bhosting\b/, otherProviders: /\b(?:vercel|cloudflare|heroku|aws|azure|gcp|self-hosting)\b/ },
};

/** Each package is published by the makers of its service, and runs read-only where it has a flag for that. */
export const catalogue: CatalogueServer[] = [
  {
    id: 'supabase',
    purpose: 'Read a Supabase project’s schema, data and logs',
    package: '@supabase/mcp-server-supabase',
    version: '0.13.0',
    args: ['--read-only'],
    variables: ['SUPABASE_ACCESS_TOKEN'],
    named: /\bsupabase\b/,
    need: 'database',
  },
  {
    id: 'dbhub',
    purpose: 'Query Postgres, MySQL, MariaDB, SQL Server or SQLite',
    package: '@bytebase/dbhub',
    version: '2.1.0',
    args: ['--transport', 'stdio'],
    variables: ['DSN'],
    named: /\b(?:postgres(?:ql)?|mysql|mariadb|sql server|sqlite|dbhub)\b/,
    need: 'database',
  },
  {
    id: 'mongodb',
    purpose: 'Read MongoDB collections',
    package: 'mongodb-mcp-server',
    version: '3.3.0',
    args: ['--readOnly'],
    variables: ['MDB_MCP_CONNECTION_STRING'],
    named: /\bmongo(?:db)?\b/,
    need: 'database',
  },
  {
    id: 'stripe',
    purpose: 'Work with Stripe customers, prices and payments',
    package: '@stripe/mcp',
    version: '0.3.3',
    args: [],
    variables: ['STRIPE_SECRET_KEY'],
    named: /\bstripe\b/,
    need: 'payments',
  },
  {
    id: 'netlify',
    purpose: 'Manage and deploy Netlify sites',
    package: '@netlify/mcp',
    version: '1.15.1',
    args: [],
    variables: ['NETLIFY_PERSONAL_ACCESS_TOKEN'],
    named: /\bnetlify\b/,
    need: 'hosting',
  },
  {
    id: 'playwright',
    purpose: 'Drive a browser to check pages',
    package: '@playwright/mcp',
    version: '0.0.88',
    args: ['--headless', '--isolated'],
    variables: [],
    named: /\b(?:playwright|(?:browser|end-to-end|e2e) (?:test\w*|automation))\b/,
  },
  {
    id: 'sentry',
    purpose: 'Read errors and traces from Sentry',
    package: '@sentry/mcp-server',
    version: '0.39.0',
    args: [],
    variables: ['SENTRY_ACCESS_TOKEN'],
    named: /\bsentry\b/,
  },
  {
    id: 'notion',
    purpose: 'Read and write Notion pages',
    package: '@notionhq/notion-mcp-server',
    version: '2.5.2',
    args: [],
    variables: ['NOTION_TOKEN'],
    named: /(?<!\b(?:the|a|no) )\bnotion\b(?! (?:of|that)\b)|\bnotion (?:api|workspace|pages?)\b/,
  },
  {
    id: 'context7',
    purpose: 'Look up current documentation of libraries',
    package: '@upstash/context7-mcp',
    version: '4.7.1',
    args: [],
    variables: [],
    named: /\b(?:context7|library doc(?:s|umentation))\b/,
  },
];
