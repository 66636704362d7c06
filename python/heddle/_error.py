class Error(Exception):
    """Any failure in Heddle. The message names the place and the cure.

    `status` is the C status in lower case, such as "scene", "script" or "compile".
    """

    def __init__(self, message: str, status: str = "argument") -> None:
        super().__init__(message)
        self.status = status
