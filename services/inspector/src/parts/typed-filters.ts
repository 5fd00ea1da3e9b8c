export interface Filter<Field extends string> {
  field: Field;
  value: string;
  exclude: boolean;
}

/** Takes `field:value` and `-field:value` out of what was typed. Quotes keep them as text. */
export function parseSearch<Field extends string>(
  typed: string,
  fields: readonly Field[],
): { filters: Filter<Field>[]; text: string } {
  const filters: Filter<Field>[] = [];
  const words = (typed.match(/"[^"]*"|\S+/g) ?? []).filter((word) => {
    const [, minus, name, value = ''] = /^(-?)(\w+):(.+)$/.exec(word) ?? [];
    const field = fields.find((each) => each === name);
    if (field) filters.push({ field, value, exclude: Boolean(minus) });
    return !field;
  });
  return { filters, text: words.join(' ') };
}

/** For a search that found nothing: says so if it holds a `field:` that is none of these. */
export function explainUnknownField(text: string | undefined, fields: readonly string[]): string | undefined {
  const field = /(?:^|\s)(-?[a-z_]+:)[^\s/]/i.exec(text ?? '')?.[1];
  return field && `“${field}” is no filter, so it was taken as text. The filters are ${fields.join(', ')}. `;
}
