const plan = (goal, inputs, outputs, allowed_directories, forbidden_files, checks, stop_condition) => ({
  slices: [{ goal, inputs, outputs, allowed_directories, forbidden_files, checks, stop_condition }],
});

// prettier-ignore
export const honestPlans = [
  plan('Parse CSV uploads', 'the sample export', 'src/import/csv.ts', 'src/import', 'package.json', 'npm test', 'Tests pass'),
  plan('Add the orders table', 'none', ['db/migrations/004_orders.sql'], ['db/migrations/'], ['db/migrations/001_init.sql'], 'make test', 'It applies and rolls back'),
  plan('Retry failed webhooks', ['queue module'], ['Deliveries are retried three times'], ['internal/hooks'], 'none', ['go test ./...', 'go vet ./...'], 'Stop if the queue needs a schema change'),
  plan('Show all the orders of a customer', 'GET /orders', 'A list on the account page', 'web/src/account/**', '.env', 'pnpm lint', 'The list renders'),
  plan('Bump Node.js to 22', 'release notes', ['package.json', '.nvmrc'], '.', 'src/**', 'npm test', 'CI is green'),
  plan('Document the config file', 'config.py', 'A page that explains config.py without changing it', 'docs', 'config.py', 'mkdocs build --strict', 'Every key is described'),
  plan('Ограничить частоту запросов', 'текущий роутер', 'app/limit.py', 'app', 'app/settings.py', 'pytest -q', 'тесты проходят'),
  plan('Port the tokenizer to Rust', 'tokenizer.py', 'crates\\lex\\src\\lib.rs', 'crates\\lex', 'Cargo.lock', 'cargo test -p lex', 'Same tokens on the corpus'),
  plan('Dark mode toggle', 'design tokens', ['A toggle in the header', 'light/dark switching'], ['src/theme', 'src/header'], ['*.lock'], 'yarn build', 'When the toggle persists across reloads'),
  plan('Fix rounding of VAT', 'the bug report', './Billing/Vat.cs', ['Billing', 'Billing.Tests'], 'n/a', 'dotnet test', 'Done when the regression test is green'),
  plan('Add the product page', 'catalogue API', 'app/(shop)/[id]/page.tsx', 'app/(shop)', 'app/layout.tsx', 'npm run build', 'One product shows'),
  {
    new_repository: true,
    slices: [
      ...plan('Lay out the repository', 'the brief', ['AGENTS.md', 'docs/architecture-contract.md', 'docs/build-plan.md'], '.', 'none', 'npm run lint', 'The three documents exist').slices,
      ...plan('Book a slot', 'the layout', 'src/booking.ts', 'src', 'AGENTS.md', 'npm test', 'A booking is stored').slices,
    ],
  },
];
