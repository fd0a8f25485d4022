// Written by `cogniz-hooks install`, which replaces it. It forwards events, and throws only to refuse a call.
import { execFile, spawn } from "node:child_process"

const COMMANDS = {}
const SCRIPTS = { "session.created": "session-start", "session.compacted": "session-start", "session.idle": "auto-save" }

const TIMEOUT = 15000

// One child for all events. It is started again if it has ended or stopped answering.
class Relay {
  ask(script, event) {
    const child = (this.child ??= this.start())
    return new Promise((resolve) => {
      const timer = setTimeout(() => this.drop(child), TIMEOUT)
      this.reply = ""
      this.finish = (reply) => {
        clearTimeout(timer)
        resolve(reply)
      }
      child.stdin.write(`${script}\n${event}\n`)
    })
  }

  start() {
    const [program, ...args] = COMMANDS.relay
    const child = spawn(program, args, { stdio: ["pipe", "pipe", "ignore"] })
    child.stdout.setEncoding("utf8").on("data", (text) => {
      if (child !== this.child) return
      this.reply += text
      if (text.endsWith("\0")) this.finish(this.reply.slice(0, -1))
    })
    child.stdin.on("error", () => {})
    return child.on("error", () => this.drop(child)).on("exit", () => this.drop(child))
  }

  drop(child) {
    if (!child || child !== this.child) return
    this.child = undefined
    child.stdin.end()
    this.finish("")
  }
}

// Where there is no shell for the relay.
const runAlone = (script, event) =>
  new Promise((resolve) => {
    const [program, ...args] = COMMANDS[script]
    const child = execFile(program, args, { timeout: TIMEOUT }, (_, stdout) => resolve(stdout))
    child.stdin.on("error", () => {}).end(event)
  })

export const CognizHooks = async ({ directory, client }) => {
  const texts = {}
  const parents = {}
  let queue = Promise.resolve()

  const relay = new Relay()
  const run = (script, payload) =>
    COMMANDS.relay ? relay.ask(script, JSON.stringify(payload)) : runAlone(script, JSON.stringify(payload))
  // One at a time, as OpenCode does not wait for its event handlers.
  const send = (script, session, payload) => {
    const whole = { ...payload, cwd: directory, program: process.execPath, parent: parents[session] }
    return (queue = queue
      .then(async () => {
        const { context, notice, refusal } = JSON.parse(await run(script, whole))
        if (notice) client?.tui?.showToast({ body: { message: notice, variant: "info" } }).catch(() => {})
        return refusal ?? context
      })
      .catch(() => {}))
  }
  const safely = (handler) => (...given) => handler(...given).catch(() => {})

  return {
    config: safely(async (config) => {
      config.mcp = { "cogniz-hooks": { type: "local", command: COMMANDS.mcp }, ...config.mcp }
    }),
    "chat.message": safely(async (input, output) => {
      const text = await send("search-memories", input.sessionID, { hook: "chat.message", input, output })
      const { id, sessionID } = output.message
      const part = { id: `${output.parts.at(-1).id}m`, sessionID, messageID: id, type: "text", synthetic: true }
      if (text) output.parts.push({ ...part, text })
    }),
    "tool.execute.before": async (input, output) => {
      if (!["bash", "write", "edit", "apply_patch"].includes(input?.tool)) return
      const refusal = await send("auto-save", input.sessionID, { hook: "tool.execute.before", input, output })
      if (refusal) throw new Error(refusal)
    },
    "tool.execute.after": safely(async (input, output) => {
      const isOwnTool = typeof output.output === "string" // The result of an MCP tool is not needed.
      const payload = { hook: "tool.execute.after", input, output: isOwnTool ? output : { content: [] } }
      const text = await send("auto-save", input.sessionID, payload)
      if (text && isOwnTool) output.output += `\n\n${text}`
    }),
    event: safely(async (input) => {
      const { type, properties: { sessionID, part, info } } = input.event
      if (part?.type === "text" && part.time?.end) texts[part.sessionID] = part.text
      if (type === "session.created" && info.parentID) parents[info.id] = parents[info.parentID] ?? info.parentID
      if (!SCRIPTS[type]) return
      const text = texts[sessionID]
      delete texts[sessionID]
      await send(SCRIPTS[type], sessionID, { hook: "event", input, text })
    }),
    dispose: () => queue.then(() => relay.drop(relay.child)),
  }
}
