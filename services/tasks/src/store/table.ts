type Value = string | number | boolean | undefined;
type Column<Item> = [type: string, value: (item: Item) => Value];

/**
 * Writes many rows with one statement. Each column travels as one text with a value a line, which spares the driver
 * from escaping every quote of every JSON document. So no value may hold a line break, and an empty one is NULL.
 */
export class Table<Item> {
  constructor(
    readonly name: string,
    readonly columns: Record<string, Column<Item>>,
    /** For a table whose rows are replaced: its key, and the columns that can change. */
    private readonly upsert?: { key: string[]; changing: string[] },
  ) {}

  get width(): number {
    return Object.keys(this.columns).length;
  }

  /** A SELECT of the rows that `values` put in the parameters from `$first` on. */
  select(first: number): string {
    const columns = Object.entries(this.columns);
    const arrays = columns.map((_, index) => `string_to_array($${first + index}, E'\\n', '')`);
    const cast = columns.map(([name, [type]]) => `${name}::${type}`);
    return `SELECT ${cast.join(', ')} FROM unnest(${arrays.join(', ')}) AS given(${Object.keys(this.columns).join(', ')})`;
  }

  insert(first: number, condition = 'true'): string {
    const insert = `INSERT INTO countersign.${this.name} (${Object.keys(this.columns).join(', ')}) ${this.select(first)} WHERE ${condition}`;
    if (!this.upsert) return insert;
    const changes = this.upsert.changing.map((column) => `${column} = excluded.${column}`);
    return `${insert} ON CONFLICT (${this.upsert.key.join(', ')}) DO UPDATE SET ${changes.join(', ')}`;
  }

  /** As bytes, so that the garbage collector has no long texts to move while Postgres works. */
  values(items: Item[]): Buffer[] {
    return Object.values(this.columns).map(([, value]) => Buffer.from(items.map(value).join('\n')));
  }
}
