// What every system's HTTP check reaches. `/count` says how many checks came, and `/slow/MS` answers late.
import { createServer } from 'node:http';

let checks = 0;

const server = createServer({ keepAliveTimeout: 60_000 }, ({ url = '' }, response) => {
  if (url === '/count') return response.end(String(checks));
  checks++;
  if (url.startsWith('/slow/')) setTimeout(() => response.end('ok'), Number(url.slice('/slow/'.length)));
  else response.end('ok');
});
server.listen({ port: Number(process.env.PORT), host: '127.0.0.1', backlog: 4096 }, () => console.log('ready'));
