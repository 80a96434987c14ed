package discover

import "strings"

// standardLibrary names the public modules of every Python from 3.8 to 3.14.
const standardLibrary = "abc aifc annotationlib antigravity argparse array ast asynchat asyncio asyncore atexit audioop base64 bdb " +
	"binascii binhex bisect builtins bz2 calendar cgi cgitb chunk cmath cmd code codecs codeop collections colorsys " +
	"compileall compression concurrent configparser contextlib contextvars copy copyreg cProfile crypt csv ctypes " +
	"curses dataclasses datetime dbm decimal difflib dis distutils doctest dummy_threading email encodings " +
	"ensurepip enum errno faulthandler fcntl filecmp fileinput fnmatch formatter fractions ftplib functools gc " +
	"genericpath getopt getpass gettext glob graphlib grp gzip hashlib heapq hmac html http idlelib imaplib imghdr " +
	"imp importlib inspect io ipaddress itertools json keyword lib2to3 linecache locale logging lzma mailbox " +
	"mailcap marshal math mimetypes mmap modulefinder msilib msvcrt multiprocessing netrc nis nntplib nt ntpath " +
	"nturl2path numbers opcode operator optparse os ossaudiodev parser pathlib pdb pickle pickletools pipes pkgutil " +
	"platform plistlib poplib posix posixpath pprint profile pstats pty pwd py_compile pyclbr pydoc pydoc_data " +
	"pyexpat queue quopri random re readline reprlib resource rlcompleter runpy sched secrets select selectors " +
	"shelve shlex shutil signal site smtpd smtplib sndhdr socket socketserver spwd sqlite3 sre_compile " +
	"sre_constants sre_parse ssl stat statistics string stringprep struct subprocess sunau symbol symtable sys " +
	"sysconfig syslog tabnanny tarfile telnetlib tempfile termios test textwrap this threading time timeit tkinter " +
	"token tokenize tomllib trace traceback tracemalloc tty turtle turtledemo types typing unicodedata unittest " +
	"urllib uu uuid venv warnings wave weakref webbrowser winreg winsound wsgiref xdrlib xml xmlrpc zipapp zipfile " +
	"zipimport zlib zoneinfo "

// inStandardLibrary also takes a name with a leading underscore, which is never
// that of a package to install.
func inStandardLibrary(module string) bool {
	return strings.HasPrefix(module, "_") || isOneOf(module, standardLibrary)
}

// isOneOf reports whether word is in a list that spaces separate. Such lists cost
// nothing when the program starts.
func isOneOf(word, list string) bool {
	for offset := 0; word != ""; {
		i := strings.Index(list[offset:], word)
		if i < 0 {
			break
		}
		start := offset + i
		offset = start + len(word)
		if (start == 0 || list[start-1] == ' ') && (offset == len(list) || list[offset] == ' ') {
			return true
		}
	}
	return false
}

// usesNetwork reports whether importing a name shows that a script uses the network.
func usesNetwork(name string) bool {
	return hasAnyPrefix(name, "urllib.request", "http.client", "http.server", "xmlrpc.", "google.cloud", "googleapiclient") ||
		isOneOf(firstPart(name), "ftplib imaplib nntplib poplib smtplib socketserver telnetlib urllib2 webbrowser "+
			"aiohttp anthropic azure boto3 botocore fabric github grpc httplib2 httpx huggingface_hub kubernetes openai paramiko "+
			"playwright pycurl requests scrapy selenium slack_sdk stripe twilio urllib3 websocket websockets")
}

// pythonEffects returns the permissions that a call needs, given its full name.
func pythonEffects(name string, inside tokens) []string {
	module, method := firstPart(name), lastPart(name)
	switch {
	case usesNetwork(name) || isOneOf(name, "socket.socket socket.create_connection socket.getaddrinfo socket.gethostbyname "+
		"ssl.get_server_certificate asyncio.open_connection"):
		return []string{permissionNetwork}
	case module == "subprocess" && isOneOf(method, "run call check_call check_output Popen getoutput getstatusoutput"),
		hasAnyPrefix(name, "os.system", "os.popen", "os.exec", "os.spawn", "os.posix_spawn", "os.startfile", "os.kill", "pty.spawn", "pexpect.", "asyncio.create_subprocess"):
		if words := strings.Fields(strings.TrimSpace(inside[min(len(inside), 1):].prose() + " " + inside.prose())); len(words) > 0 && isOneOf(words[0], networkPrograms) {
			return []string{permissionExec, permissionNetwork}
		}
		return []string{permissionExec}
	case isOneOf(method, "open ZipFile FileType"):
		return []string{openPermission(name, inside)}
	case module == "os" && isOneOf(method, "remove rename renames replace makedirs removedirs symlink link chown truncate utime"),
		module == "shutil" && !isOneOf(method, "which get_terminal_size disk_usage"),
		isOneOf(method, "write_text write_bytes mkdir rmdir unlink touch chmod symlink_to extractall to_csv to_excel to_parquet savefig"):
		return []string{permissionWrite}
	case module == "os" && isOneOf(method, "listdir scandir walk stat lstat readlink"), module == "fileinput",
		isOneOf(method, "read_text read_bytes iterdir glob iglob rglob read_csv read_excel read_parquet"):
		return []string{permissionRead}
	}
	return nil
}

// openPermission reads the mode of a call that opens a file.
func openPermission(name string, inside tokens) string {
	args := argumentsOf(inside)
	mode := args.literal(1, "mode")
	if first := args.literal(0, "mode"); mode == "" && name != "open" && len(first) <= 3 && strings.Trim(first, "rwaxbt+") == "" {
		mode = first // a method of a path
	}
	if mode, _, _ = strings.Cut(mode, ":"); strings.ContainsAny(mode, "wax+") || inside.hasName("O_WRONLY", "O_RDWR", "O_CREAT") {
		return permissionWrite
	}
	return permissionRead
}
