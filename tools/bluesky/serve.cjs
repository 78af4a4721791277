// A Bluesky server, with its own directory of identities, on loopback: node serve.cjs FOLDER PORT DIRECTORY_PORT

const { randomBytes } = require("node:crypto");
const { Server } = require("node:net");
const { PDS, envToCfg, envToSecrets } = require("@atproto/pds");
const { Database, PlcServer } = require("@did-plc/server");

// Neither server has a setting for the address that it listens on.
const listen = Server.prototype.listen;
Server.prototype.listen = function (port, ...rest) {
  return listen.call(this, port, "127.0.0.1", ...rest.filter((each) => typeof each === "function"));
};

async function serve(folder, port, directoryPort) {
  await PlcServer.create({ db: Database.mock(), port: Number(directoryPort) }).start();
  const secret = () => randomBytes(32).toString("hex");
  const settings = {
    devMode: true,
    disableSsrfProtection: true,
    inviteRequired: false,
    hostname: "localhost",
    port: Number(port),
    dataDirectory: folder,
    blobstoreDiskLocation: `${folder}/blobs`,
    didPlcUrl: `http://127.0.0.1:${directoryPort}`,
    serviceHandleDomains: [".test"],
    adminPassword: secret(),
    jwtSecret: secret(),
    plcRotationKeyK256PrivateKeyHex: secret(),
  };
  await (await PDS.create(envToCfg(settings), envToSecrets(settings))).start();
  console.log("ready");
}

serve(...process.argv.slice(2));
