// The simplest boardgame.io game with a cast of Hexenstein's shape: node boardgame.cjs ACTORS [STORAGE_FOLDER]
const { FlatFile, Server } = require("boardgame.io/server");

const [count, dir] = process.argv.slice(2);
const pool = () => ({ value: 4, max: 4 });
const actor = (_, at) => ({
  name: `Extra ${at}`,
  aether: pool(),
  pattern: pool(),
  flux: pool(),
  void: pool(),
  vitality: pool(),
  psyche: pool(),
  armor: pool(),
});

const game = {
  name: "table",
  // Otherwise every move of the turn keeps a copy of the state.
  disableUndo: true,
  setup: () => ({ actors: Array.from({ length: Number(count) }, actor) }),
  moves: {
    spend: ({ G }) => {
      G.actors[0].aether.value -= 1;
    },
    bulk: ({ G }, value) => {
      for (const each of G.actors) each.aether.value = value;
    },
  },
};

// `port` goes to Node's `listen` as it is, which is the only way to name a host.
Server({ games: [game], origins: [], db: dir && new FlatFile({ dir }) })
  .run({ port: { host: "127.0.0.1", port: 0 } })
  .then(({ appServer }) => {
    const { address, port } = appServer.address();
    console.log(`ws://${address}:${port}/socket.io/?EIO=4&transport=websocket`);
  });
