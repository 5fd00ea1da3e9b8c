/** Builds a WHERE clause from the filters that were given, with every value as a parameter. */
export class Conditions {
  readonly values: unknown[] = [];
  private readonly parts: string[] = [];

  /** `?` in `sql` stands for the value. An undefined value adds nothing. */
  and(sql: string, value: unknown): this {
    if (value !== undefined) this.parts.push(sql.replaceAll('?', this.parameter(value)));
    return this;
  }

  /** For a condition that has its parameters already. */
  require(sql: string): this {
    this.parts.push(sql);
    return this;
  }

  parameter(value: unknown): string {
    return `$${this.values.push(value)}`;
  }

  toString(): string {
    return this.parts.join(' AND ') || 'true';
  }
}
