// What `import … from 'countersign'` gives a program.
export { type CallOptions, Client } from '@countersign/client/client';
export { exchangedToken } from '@countersign/client/exchanged-token';
export { httpClient } from '@countersign/client/http';
export type { HttpOptions } from '@countersign/client/http-transport';
export { natsClient, type NatsOptions } from '@countersign/client/nats';
export { tokenFromFile, type TokenSource } from '@countersign/client/token-source';
export type { Contract } from '@countersign/contracts/contract';
export type { CloudEvent, EventData, EventType } from '@countersign/contracts/event';
export type { Finding } from '@countersign/contracts/finding';
export type { Input, OperationName, Output } from '@countersign/contracts/operations';
export { type ErrorCode, Problem, type ProblemDetails } from '@countersign/contracts/problem';
export type { Step } from '@countersign/contracts/step';
export type { Status, Task, TaskSummary } from '@countersign/contracts/task';
