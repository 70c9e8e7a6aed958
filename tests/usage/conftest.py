from tests.support.capabilities import offer
from tests.support.gateway import at, clock, gateway

__all__ = ["at", "clock", "gateway", "offer"]
