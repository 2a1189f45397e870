# Serves one R function to screenbench. Commands arrive on standard input and replies leave through a pipe
# of their own, so that the function may print. Numbers travel in binary files in a private folder.
# It sees only R's base, so that no function of the script's can take the place of one that it uses.
local(envir = new.env(parent = baseenv()), {
  arguments <- commandArgs(trailingOnly = TRUE)
  # In another locale, such as a batch job's C, R stops reading a script at the first letter that is not ASCII.
  for (locale in c("C.UTF-8", "en_US.UTF-8", "UTF-8")) {
    if (!l10n_info()[["UTF-8"]]) suppressWarnings(Sys.setlocale("LC_CTYPE", locale))
  }
  commands <- file("stdin", "r")
  replies <- file(arguments[1], "w", raw = TRUE)
  path <- function(name) file.path(arguments[2], name)
  reply <- function(...) {
    writeLines(gsub("[\r\n]+", " ", paste(...)), replies)
    flush(replies)
  }
  next_command <- function() {
    line <- readLines(commands, n = 1)
    if (length(line) == 0) quit(save = "no")
    line
  }
  write_part <- function(value, name) {
    if (is.null(value)) return(NULL)
    if (!is.numeric(value) && !is.logical(value)) stop("the function returned ", class(value)[1], " values as its ", name)
    writeBin(as.double(value), path(name))
    paste0(name, ":", if (is.logical(value)) "logical" else "numeric")
  }
  response <- function(values, request) {
    if (request$columns > 1) dim(values) <- c(request$n, request$columns)
    if (identical(request$family, "cox")) return(survival::Surv(values[, 1], values[, 2]))
    if (identical(request$family, "multinomial")) return(factor(values, seq_along(request$classes) - 1, request$classes))
    values
  }
  # Name each file that R opens, or prepares to hand to compiled code, once in each request.
  opened <- character()
  not_inputs <- paste0(c(arguments[2], tempdir(), R.home(), .libPaths()), "/")
  note <- function(files, mode = "") {
    if (!is.character(files)) return()
    files <- path.expand(files[!is.na(files) & nzchar(files)])
    files <- ifelse(startsWith(files, "/"), files, file.path(getwd(), files))
    for (file in files[!vapply(files, function(file) any(startsWith(file, not_inputs)), NA)]) {
      line <- paste(if (grepl("^[wa]", mode)) "wrote" else if (nzchar(mode)) "read" else "named", file)
      if (!line %in% opened) reply(line)
      opened <<- union(opened, line)
    }
  }
  watched <- list(
    file = quote(note(description, open)), gzfile = quote(note(description, open)),
    bzfile = quote(note(description, open)), xzfile = quote(note(description, open)), unz = quote(note(description)),
    dyn.load = quote(note(x)), normalizePath = quote(note(path)), file.info = quote(note(c(...)))
  )
  plain_file <- file
  for (name in names(watched)) {
    watched[[name]][[1]] <- note
    suppressMessages(trace(name, watched[[name]], print = FALSE, where = baseenv()))
  }
  named <- loadedNamespaces()
  name_packages <- function() {
    for (name in setdiff(loadedNamespaces(), named)) reply("package", name, normalizePath(getNamespaceInfo(name, "path")))
    named <<- loadedNamespaces()
  }

  # The wall clock, and how long R has been kept off a core, with no such wait between the two readings.
  clocks <- function() {
    queued <- function() {
      if (!file.exists("/proc/self/schedstat")) return(0)
      statistics <- plain_file("/proc/self/schedstat", "r")
      on.exit(close(statistics))
      scan(statistics, quiet = TRUE)[2] / 1e9
    }
    repeat {
      reading <- c(queued = queued(), seconds = as.numeric(Sys.time()))
      if (queued() == reading[["queued"]]) return(reading)
    }
  }
  guarded <- function(work) {
    tryCatch(
      withCallingHandlers(work, warning = function(w) {
        reply("warning", conditionMessage(w))
        invokeRestart("muffleWarning")
      }),
      error = function(e) reply("error", conditionMessage(e))
    )
  }

  guarded({
    is_utf8 <- all(validUTF8(readLines(arguments[3], warn = FALSE)))
    source(arguments[3], encoding = if (is_utf8) "UTF-8-BOM" else "CP1252")
    if (!exists(arguments[4], envir = globalenv(), mode = "function", inherits = FALSE)) {
      stop(basename(arguments[3]), " defines no function named ", arguments[4])
    }
    method <- get(arguments[4], envir = globalenv(), mode = "function")
    reply("ok")
  })
  repeat {
    request <- next_command()
    opened <- character()
    guarded({
      request <- eval(parse(text = request, encoding = "UTF-8"))
      input <- file(path("input"), "rb")
      y <- response(readBin(input, "double", as.double(request$n) * request$columns), request)
      X <- readBin(input, "double", as.double(request$n) * request$d)
      dim(X) <- c(request$n, request$d)
      close(input)
      wants_family <- "family" %in% setdiff(names(formals(method)), names(request$args))
      if (wants_family) request$args$family <- request$family
      set.seed(request$seed)
      start <- clocks()
      answer <- do.call(method, c(list(quote(X), quote(y)), request$args))
      spent <- clocks() - start
      name_packages()
      if (!is.list(answer)) answer <- list(answer = answer)
      parts <- c("answer", "support", "ranking", "coef")
      written <- unlist(lapply(parts, function(name) write_part(answer[[name]], name)))
      reply("ok", paste(c(sprintf("%.7f", spent[c("seconds", "queued")]), written), collapse = " "))
    })
  }
})
